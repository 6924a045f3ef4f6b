"""Secrets that are known by their label: `DB_PASSWORD=…`, `"apiKey": "…"`, "the password is …"."""

import re
from collections.abc import Iterator

MASK = "[REDACTED:secret]"
Range = tuple[int, int]

# A longer value is judged by its beginning, and masked to its end.
_JUDGED_LENGTH = 120
_REST_OF_VALUE = re.compile(r"[^\s\"'`]*")

# One pattern for each word, because a pattern that opens with a literal scans several times faster.
_LABEL_END = (
    rb"(?:[_-]?(?:\d{1,2}|prod|production|dev|test|staging|live|base|hash|value|b64|old|new))?(?![\w-])"
)
_CUES = [
    re.compile(word + _LABEL_END + rb"""(?=["'`\]*]{0,2}(?:[ \t]*[^\s).;]|\s{1,40}value|\)\s?[|?o{.]))""")
    for word in (
        rb"pass(?:w(?:or)?d|wort|_?phrase|code|e)?",
        rb"pw(?:d)?",
        rb"kennwort",
        rb"secret",
        rb"token",
        rb"key",
        rb"auth(?:orization)?",
        rb"credentials?",
    )
]
_OTHER_SCRIPT_CUE = re.compile("密码|密碼|パスワード|비밀번호|[Пп]ароль|[Cc]ontraseña")
_BEARER = re.compile(rb"bearer +([\w.~+/-]{8,}=*)")
_SQL_PASSWORD = re.compile(rb"""identified by ['"]([^'"\n]{1,200})""")
_NAME_BACKWARDS = re.compile(r"[\w.-]*")
_SURELY_SECRET = re.compile(
    r"pass(?:w(?:or)?d|wort|_?phrase|code)|kennwort|(?:db|user|admin|smtp|mail|sql|ftp)[_.-]?(?:pass|pwd?)$"
    r"|(?:api|access|secret|private|signing|encryption|master|account|auth|license)[ _.-]?key"
    r"|(?:api|access|auth|refresh|bearer|bot|private|github|gitlab|slack|npm)[ _.-]?token|secret|[^\x00-\x7f]"
)
_IS_PLAIN_KEY = re.compile(r"(?<!app)(?<!app_)(?<!client_)(?<!shared_)key[\w-]{0,11}$")

_QUOTED = (
    r"""(?:[bruf]{1,2}|@)?(?P<mark>"{3}|'{3}|["'`])"""
    r"(?P<quoted>(?:\\.|(?!(?P=mark))[^\\\n]){1,4000})(?P=mark)"
)
_CURLY = r"[“‘„«「](?P<curly>[^\n“”’»」]{1,200})[“”’»」]"
_VALUE = rf"""(?:{_QUOTED}|{_CURLY}|(?P<bare>[^\s"'`<][^\s"'`]{{0,{_JUDGED_LENGTH - 1}}}))"""
_ASSIGNMENT = re.compile(
    r"""(?:\\?["'`])?\]?\*{0,2}"""
    r"(?:\??: ?[&\w.\[\]| ]{1,30}?(?= =)| string|\[\d*\])?"  # a type
    r"""(?P<sign>[ \t]*(?::=|=>|[=!]==?|\??=|[:：])(?:\*\*(?= ))?[ \t]*)"""
    rf"""(?:\(?\s{{0,80}}(?=["'])(?<!:\n)|[|>]-?\n[ \t]+|\\(?="))?{_VALUE}"""
)
# <password>…<, key="password" value="…", Kubernetes' name and value, setPassword("…"), ("DB_PASSWORD", "…")
_ELEMENT = re.compile(r">(?P<bare>[^<\n]{1,400})</")
_FIELD_BETWEEN = r"""(?:["']?(?i:type|enabled|description)["']? ?: ?(?:"[^"\n]{0,200}"|\w+),?\s{0,40})?"""
_NAMED_VALUE = re.compile(
    rf"""(?:\\?["'])?[,\s]\s{{0,40}}{_FIELD_BETWEEN}(?:\\?["'])?(?:Parameter)?[Vv]alue(?:\\?["'])? ?[:=] ?"""
    rf"""(?:\\"(?P<escaped>[^\\"\n]{{1,400}})\\"|{_VALUE})"""
)
_VALUE_THEN_NAME = re.compile(r'"[Vv]alue" ?: ?"((?:\\.|[^"\\\n])+)",\s*"(?i:name|key)" ?: ?"\Z')
# What a program falls back on: ("DB_PASSWORD", default="…"), env.DB_PASSWORD || "…", ${DB_PASSWORD:-…}
_DEFAULT = re.compile(
    r"""(?:["'], ?(?:\w+=[\w.]+, ?){0,3}default(?:_?[Vv]alue)? ?[=:]"""
    r"""|(?:["'][)\]])?(?: ?(?:\|\||\?\?|\?:)| or(?! `)|\.(?:unwrap_or|orElse)\()|["']\) \{)"""
    rf"\s{{0,80}}{_QUOTED}"
)
# user, password = "ann", "…"
_FIRST_OF_TWO_NAMES = re.compile(r"\s*[\w.]+, ?")
_SECOND_OF_TWO_VALUES = re.compile(rf""" :?= \(?(?:"[^"\n]*"|'[^'\n]*'|\w+), ?{_QUOTED}""")
_SHELL_DEFAULT = re.compile(r""":?[-=:]["']?(?P<bare>[^\n{}"']{1,200})["']?\}""")
_LOOK_UP = re.compile(r"(?i:env|get|fetch|config|setting)\w*\(\s*[\"']\Z")
_LOOK_UP_WITH_DEFAULT = re.compile(
    rf"""["']?(?:: ?\w+)? ?[=:] ?[\w.]*(?:getenv|environ\.get|env)\(["']\w+["'], ?(?:default=)?{_QUOTED}"""
)
_ARGUMENT = re.compile(rf"""(?:\(|["'],\s{{0,80}}){_QUOTED},?\s{{0,80}}\)""")
_PROSE = re.compile(
    r"""(?:[ ](?:for|of|to|on|für)(?:[ ][\w.@'’-]{1,30}){1,4}?(?=[ ](?:is|was|ist)\b|:))?
    (?:(?:[ ](?:is|was|be|to|still|now|really|set|reset|changed|has|been|will|ist|lautet|est|es)\b){1,4}:?[ ]
      |[ ]?[|:是为は][ ]?|[ ]|\t)(?:\*\*)?"""
    + _VALUE,
    re.VERBOSE,
)
_VALUE_BEFORE = re.compile(
    r"""["'“‘]?([^\s"'“”‘’]{6,80})["'”’]? (?:is |as |still )?(?:the|my|our|your) (?:\w+ )?\Z"""
)
_HTTP_SCHEME = re.compile(r"(?:Basic|Bearer|Token) +(\S+)", re.IGNORECASE)
# The further words of a value with spaces. An option, a path or an operator shows a command instead.
_MORE_WORDS = re.compile(
    r"""(?:[ ]+[^\s#=|&;<>()\\/"'`.$*+-][^\s=;()\\/"'`]*){1,12}(?=[ \t]*(?: #|\r?\n|\Z))"""
)
_SPACED_SETTING = re.compile(r"""[^\s;"'=]+(?: [^\s;"'=]+){1,12}(?=;)""")
_EXPRESSION = re.compile(r" (?:if|or|and|as|[?%]) |,\Z")
_REST_OF_LINE = re.compile(r"[ \t]*(?:[ \t]#.*)?(?:\r?\n|\Z)")

_PLACEHOLDER = re.compile(
    r"\$[{(].*|\$[A-Za-z_]+|\$\d|.*\{\{.*|.*\$?\{[\w.:\[\]]*\}.*|<.*>|%\(?\w*\)?[sdr]|%\w+%|\W*|[x*•.]+|.*\.\.\.|.*…"
    r"|(?:your|my)[_ -].*here|your[_ -].*|.*\[REDACTED:.*|\[\*+\].*",
    re.IGNORECASE,
)
_NAMES_SOMETHING_ELSE = re.compile(
    r"[A-Z][A-Z0-9_]*_(?:PASSWORD|SECRET|TOKEN|KEY)|(?:~|\.\.?)?(?:/[a-z_.-]+){2,}|https?://[^?@]*"
    r"|(?=.* )[A-Z].*\b(?i:passw|secret|token|key).*|.*: ?"
)
_CODE = re.compile(
    r"[-*&!(\[{]*[A-Za-z_$@][\w$]*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:!?[(\[].*|<[A-Za-z].*>.*)"
    r"|[*&(\[]*[A-Za-z_$]+(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[!)\]}:]*|[(\[{].*|[*&!][A-Za-z_]+|\w+[)\]}:]+"
    r"|[A-Z][\w|]*[a-z](?:Key|Token)"
)
_NOT_A_VALUE = re.compile(
    r"none|null|nil|true|false|yes|no|on|off|undefined|empty|unset|default|required|optional|hidden|unknown"
    r"|str|string|bytes|int|bool|boolean|number|any|text|object|await|new|lambda|not|tbd|todo|n/a|same|read|write",
    re.IGNORECASE,
)
_TYPE_OR_VARIABLE = re.compile(r"(?:[A-Z][a-z]+){2,}|[a-z]+(?:[A-Z][a-z]+)+|[A-Z]+(?:_[A-Z]+)+")
_TECHNICAL_WORD = re.compile(
    r"(?:base|sha|md|aes|rsa|utf|pbkdf|argon|oauth|rfc|iso|pkcs|x|ed|u?int|v|python|win)[-_#.]?\d+(?:[-_./]?[a-z]+\d*)*"
    r"|\d+(?:[-–+]\d*)?-?(?:char|digit|bit|byte|day|hour|minute|letter|factor|password|st|nd|rd|th)[a-z-]*"
    r"|[\d.,:/()-]+(?:\(?[a-z]\))*|\S+@\S+\.[a-z]+",
    re.IGNORECASE,
)
_PASSPHRASE = re.compile(r"(?=.{16})[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}")
_AFTER_ANOTHER_STRING = ("', '", '", "')
_PAIR_REACH = 300
_VARIABLE_REACH = 3000
_VARIABLE_USES = 8
_SHORTEST_SETTING = 4
_SHORTEST_PASSWORD = 6
_SHORTEST_HTTP_CREDENTIAL = 8
_SHORTEST_TOKEN = 12
_LONGEST_TECHNICAL_WORD = 30
_FEWEST_CASE_CHANGES = 4
_DEFINED = re.compile(r"(?:[(,] ?|\b(?:as|for|import) )\**\0(?!\w)|(?<!\w)\0 ?[:=,)]")
# Needed only once a cue is found, so these are compiled on first use.
_LETTER = r"[^\W\d_]"
_DIGIT_OR_INNER_SIGN = r"\d|\w[!@#$%^&+]\w"
_PASS_INSIDE_A_WORD = "[a-z]p(?:ass|w)"
_NO_LETTER_OR_DIGIT = r"[\W_]"
_TOKEN = r"[\w.~+/=:!@#$%-]+"
_LONG_BASE64_RUN = "[A-Za-z0-9+/]{24,}"
_CASE_CHANGE = "[a-z][A-Z0-9]"
_SETTER = r"(?:\b|_)(?:set|with)"
_QUOTE_MARK = "[\"'`]"
_SETTINGS_SEPARATOR = "[;&]"
_START_OF_SETTING = r"[\s*#-]*(?:(?:export|set|ENV|\w+) )?[\"']?"
_CJK_PUNCTUATION = "[，。？！、]"
_CODE_OR_PATH_SIGN = r"[=(/\\]"
_IS_OR_WAS = r" (?:is|was)\b"


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value[:_JUDGED_LENGTH]))


def looks_random(value: str) -> bool:
    """Whether `value` could be no ordinary word: it mixes letters with digits or with unusual signs."""
    mixed = re.search(_LETTER, value) and re.search(_DIGIT_OR_INNER_SIGN, value)
    return (
        bool(mixed)
        and " " not in value
        and not (len(value) < _LONGEST_TECHNICAL_WORD and _TECHNICAL_WORD.fullmatch(value))
    )


def labelled_secrets(text: str, lower: bytes) -> Iterator[Range]:
    """`lower` is `text` in lower case, at one byte a character."""
    cues = [match.span() for cue in _CUES for match in cue.finditer(lower)]
    if not text.isascii():
        cues += [match.span() for match in _OTHER_SCRIPT_CUE.finditer(text)]
    masked = (0, 0)
    for start, end in sorted(cues):
        if not masked[0] <= start < masked[1] and (found := _secret_for(text, start, end)):
            masked = _completed(text, *found)
            yield masked
    yield from (match.span(1) for match in _BEARER.finditer(lower) if _is_token(text[slice(*match.span(1))]))
    yield from (match.span(1) for match in _SQL_PASSWORD.finditer(lower) if _is_sql_password(text, match))


def _completed(text: str, start: int, end: int) -> Range:
    rest = _REST_OF_VALUE.match(text, end) if end - start > _JUDGED_LENGTH - 10 else None
    return start, rest.end() if rest else end


def _is_sql_password(text: str, match: re.Match[bytes]) -> bool:
    value = text[slice(*match.span(1))]
    return not is_placeholder(value) and (text.startswith("IDENTIFIED", match.start()) or looks_random(value))


class _Label:
    """The name around a cue word. A `sure` one needs no odd-looking value to mark a secret."""

    def __init__(self, text: str, cue_start: int, end: int) -> None:
        prefix = _NAME_BACKWARDS.match(text[max(0, cue_start - 60) : cue_start][::-1])
        self.start = cue_start - len(prefix[0]) if prefix else cue_start
        self.name = text[self.start : end]
        self.cue = text[cue_start:end].lower()
        self.before = text[max(0, self.start - 100) : self.start].rpartition("\n")[2]
        spoken = (self.before[-12:] + self.name).lower()
        sure = [
            match for match in _SURELY_SECRET.finditer(spoken) if match.end() > len(spoken) - len(self.cue)
        ]
        self.sure = bool(sure) or (self.name.isupper() and self.name.endswith(("_PASS", "_PWD")))

    def fits(self, value: str) -> bool:
        """Whether a value that is known to be literal text is a secret under this label."""
        if is_placeholder(value) or _NAMES_SOMETHING_ELSE.fullmatch(value[:_JUDGED_LENGTH]):
            return False
        if self.sure:
            return _letters(value) not in _letters(self.name) or not _letters(value)
        if self.cue.startswith(("pass", "pw")):
            return (
                len(value) >= _SHORTEST_PASSWORD
                and looks_random(value)
                and not re.search(_PASS_INSIDE_A_WORD, self.name)
            )
        return _is_token(value) and not (
            _IS_PLAIN_KEY.search(self.name.lower()) and not _is_long_token(value)
        )


def _letters(text: str) -> str:
    return re.sub(_NO_LETTER_OR_DIGIT, "", text.lower())


def _is_token(value: str) -> bool:
    return len(value) >= _SHORTEST_TOKEN and looks_random(value) and bool(re.fullmatch(_TOKEN, value))


def _is_long_token(value: str) -> bool:
    """Most things called "key" are no secret, and neither is a hash or an ID in one case."""
    runs = re.findall(_LONG_BASE64_RUN, value)
    return any(
        len(re.findall(_CASE_CHANGE, run)) >= _FEWEST_CASE_CHANGES and run != run.lower() for run in runs
    )


def _secret_for(text: str, cue_start: int, end: int) -> Range | None:
    if text.endswith("[REDACTED:", 0, cue_start):
        return None
    assignment = _ASSIGNMENT.match(text, end)
    literal = _ELEMENT.match(text, end) or _NAMED_VALUE.match(text, end)
    argument = _ARGUMENT.match(text, end)
    prose = _PROSE.match(text, end)
    default = _DEFAULT.match(text, end) or _LOOK_UP_WITH_DEFAULT.match(text, end)
    shell_default = _SHELL_DEFAULT.match(text, end)
    may_follow_value = text.startswith(("?", '"'), end)
    if not (assignment or literal or argument or prose or default or shell_default or may_follow_value):
        return None
    label = _Label(text, cue_start, end)
    if _FIRST_OF_TWO_NAMES.fullmatch(label.before):
        default = _SECOND_OF_TWO_VALUES.match(text, end) or default
    if shell_default and label.before.endswith("${") and not shell_default["bare"].startswith(("?", "+")):
        default = shell_default
    if default:
        value, place = _value(default)
        return place if label.fits(value) else None
    if assignment and (found := _assigned(text, label, assignment)):
        return found
    if literal and label.fits(_value(literal)[0]):
        return _value(literal)[1]
    if argument and label.fits(argument["quoted"]):
        return argument.span("quoted") if _is_given_secret(text, label, argument) else None
    return (prose and _spoken(label, prose)) or _spoken_before(label) or _paired_before(text, label)


def _is_given_secret(text: str, label: _Label, argument: re.Match[str]) -> bool:
    """Whether the string that follows a label in a call is its value, and not the next item of a list."""
    if _LOOK_UP.search(text, max(0, label.start - _PAIR_REACH), label.start):
        return True
    if "\n" in argument[0]:
        return False
    if label.name.isupper() or re.search(_SETTER, label.name):
        return True
    if argument[0].startswith("("):
        is_about_it = label.sure or not label.cue.startswith("pass")  # Unlike should_pass(…).
    else:
        is_about_it = not label.before.endswith((":", *_AFTER_ANOTHER_STRING))
    return is_about_it and looks_random(argument["quoted"])


def _paired_before(text: str, label: _Label) -> Range | None:
    """As in {"value": "…", "name": "DB_PASSWORD"}."""
    match = _VALUE_THEN_NAME.search(text, max(0, label.start - _PAIR_REACH), label.start)
    return match.span(1) if match and label.fits(match[1]) else None


def _value(match: re.Match[str]) -> tuple[str, Range]:
    part = next(part for part in ("bare", "quoted", "curly", "escaped") if match.groupdict().get(part))
    return match[part], match.span(part)


def _assigned(text: str, label: _Label, match: re.Match[str]) -> Range | None:
    value, (start, end) = _value(match)
    if label.cue.startswith("auth") and (scheme := _HTTP_SCHEME.match(text, start, start + 4000)):
        token = re.split(_QUOTE_MARK, scheme[1])[0]
        is_real = (
            len(token) >= _SHORTEST_HTTP_CREDENTIAL and not token.islower() and not is_placeholder(token)
        )
        return (scheme.start(1), scheme.start(1) + len(token)) if is_real or _is_token(token) else None
    if not match["bare"]:
        return (start, end) if label.fits(value) else None
    in_settings = match["sign"] == "=" and label.before.rstrip(" ").endswith((";", "?", "&"))
    value = re.split(_SETTINGS_SEPARATOR, value)[0] if in_settings else value.rstrip(",;")
    end = start + len(value)
    if spaced := _with_spaces(text, label, match, in_settings=in_settings):
        return spaced
    if not label.fits(value) or _NOT_A_VALUE.fullmatch(value) or _CODE.fullmatch(value[:_JUDGED_LENGTH]):
        return None
    if in_settings or (match["sign"] == "=" and label.name.startswith("--")):
        return start, end
    may_be_code = " =" in match["sign"] or "(" in label.before or text.startswith((",", ";"), end)
    if may_be_code and value.isidentifier() and _is_variable(text, value, start):
        return None
    if looks_random(value) or (value.isdigit() and len(value) >= _SHORTEST_SETTING):
        return start, end
    # A plain word counts only as the whole value of a line of settings.
    opens_line = re.fullmatch(_START_OF_SETTING, label.before)
    is_setting = (
        opens_line and _REST_OF_LINE.match(text, end) and not label.name.startswith(("self.", "this."))
    )
    return (
        (start, end)
        if is_setting and len(value) >= _SHORTEST_SETTING and not _TYPE_OR_VARIABLE.fullmatch(value)
        else None
    )


def _with_spaces(text: str, label: _Label, match: re.Match[str], *, in_settings: bool) -> Range | None:
    """An unquoted password of several words, in a connection string or on a line of settings."""
    start, first = match.start("bare"), match["bare"]
    is_password = label.sure and label.cue.startswith(("pass", "pw", "kennwort", "secret"))
    if not is_password or label.name.startswith("--"):
        return None
    if in_settings:
        rest = _SPACED_SETTING.match(text, start)
        return rest.span() if rest and label.before.rstrip().endswith(";") and label.fits(rest[0]) else None
    more = _MORE_WORDS.match(text, match.end())
    if not more or not re.fullmatch(_START_OF_SETTING, label.before) or first.endswith((",", ";", ".")):
        return None
    value = text[start : more.end()]
    if is_placeholder(first) or _CODE.fullmatch(first) or _NOT_A_VALUE.fullmatch(first):
        return None
    # After a colon, plain words are as likely to describe a parameter. After " = ", they may be code.
    is_value = (looks_random(first) or match["sign"] == "=") and not _EXPRESSION.search(value)
    return (start, more.end()) if is_value and label.fits(first) else None


def _is_variable(text: str, name: str, start: int) -> bool:
    """Whether the code just above defines `name`, or takes it as a parameter."""
    origin, found = max(0, start - _VARIABLE_REACH), start
    for _ in range(_VARIABLE_USES):
        if (found := text.rfind(name, origin, found)) < 0:
            break
        if _DEFINED.search(
            f"{text[max(0, found - 8) : found]}\0{text[found + len(name) : found + len(name) + 2]}"
        ):
            return True
    return False


def _spoken(label: _Label, match: re.Match[str]) -> Range | None:
    value, (start, end) = _value(match)
    if match["bare"]:
        value = re.split(_CJK_PUNCTUATION, value)[0].rstrip(".,;:?)*")
        end = start + len(value)
        is_number = value.isdigit() and len(value) >= _SHORTEST_PASSWORD and " is" in match[0]
        is_odd = len(value) >= _SHORTEST_PASSWORD and (
            looks_random(value) or _PASSPHRASE.fullmatch(value) or is_number
        )
        if not is_odd or _CODE.fullmatch(value[:_JUDGED_LENGTH]) or re.search(_CODE_OR_PATH_SIGN, value[:8]):
            return None
    elif not looks_random(value) and not re.match(_IS_OR_WAS, match[0]) and label.name != "PASSWORD":
        return None
    is_label = label.sure or label.cue.startswith(("token", "key", "passe"))
    return (start, end) if is_label and label.fits(value) else None


def _spoken_before(label: _Label) -> Range | None:
    """As in "is hunter2x the password?"."""
    match = _VALUE_BEFORE.search(label.before) if label.sure and label.cue.startswith("pass") else None
    if not match or not looks_random(match[1]) or not label.fits(match[1]):
        return None
    origin = label.start - len(label.before)
    return origin + match.start(1), origin + match.end(1)
