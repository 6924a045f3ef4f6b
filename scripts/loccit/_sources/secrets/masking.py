"""Masking keys, tokens and passwords before any text is shown or stored."""

import re
import string
from collections.abc import Iterator

from loccit._sources.secrets.labelled import MASK, Range, is_placeholder, labelled_secrets, looks_random
from loccit._sources.secrets.unlabelled import unlabelled_secrets

__all__ = ["MASK", "mask_secrets", "masked_at", "secret_ranges"]

_SHORTEST_TOKEN = 20
_MAX_REPEATED_VALUES = 50
_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-.").encode()
_TOKEN_MAP = bytes(ord("x") if code in _TOKEN_CHARACTERS else ord(" ") for code in range(256))
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        (?:AKIA|ASIA)[A-Z0-9]{16}\b                                     # AWS
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,} | gl(?:pat|rt|dt)-[\w-]{20,}
      | sk-(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Za-z0-9]{12})[\w-]{20,}    # Anthropic, OpenAI
      | [sr]k_(?:live|test)_[A-Za-z0-9]{12,} | whsec_[A-Za-z0-9]{20,}   # Stripe
      | (?:xox[abeprs]|xapp)-\d[\w-]{12,}                               # Slack
      | AIza[\w-]{30,} | GOCSPX-[\w-]{20,} | ya29\.[\w-]{20,}           # Google
      | (?:npm|hf|gsk|shpat|shpss|dop_v1|lin_api|ntn)_[A-Za-z0-9]{30,}
      | pypi-Ag[\w-]{40,} | dckr_pat_[\w-]{20,} | hvs\.[\w-]{24,} | dapi[0-9a-f]{32}
      | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{40,}
      | eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*                              # JSON Web Token
    )""",
    re.VERBOSE | re.ASCII,
)
_URL_SECRET = re.compile(
    r"""://(?:
        [^\s/:"'<>]{0,100}:(?!\d+[?\#,;])(?P<password>[^\s/"'<>]{1,200})@(?=[\w\[$%{])
      | (?P<token>[A-Za-z0-9]{32,200})@
      | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<hook>[\w/-]{24,200})
    )""",
    re.VERBOSE,
)
_KEY_HEADER = re.compile(r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
# Between a key's lines stand line ends, or the quotes, escapes and comment marks of the code that holds it.
_KEY_LINE = re.compile(
    r"""(?:
        (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}(?=[\n\\])
      | \\{1,2}[nr] | [\s"'`,;\#>*] | [+.](?=[\s"']) | b(?=["']) | //(?=\s)
    ){0,200}(?P<line>[A-Za-z0-9+/=]+|-{4,5}\ ?END)""",
    re.VERBOSE,
)
_LINE_CONTENT = re.compile(r"\S(?:[^\n\r\f\v\x85\u2028\u2029]*\S)?")


def mask_secrets(text: str) -> str:
    """`text` with each secret replaced by `MASK`, on the same lines. Masking twice changes nothing more."""
    return masked_at(text, secret_ranges(text))


def secret_ranges(text: str) -> list[Range]:
    """The parts of `text` that masking replaces, in order. None holds a line end."""
    # One byte for each character, so that offsets agree and the scans run at the speed of bytes.
    narrow = text.encode("ascii", "replace")
    lower = narrow.lower()
    labelled = [*labelled_secrets(text, lower), *unlabelled_secrets(text, lower), *_url_secrets(text)]
    ranges = [*labelled, *_repeats(text, labelled), *_tokens(text, narrow), *_private_keys(text)]
    return [
        line.span() for start, end in _merged(ranges) for line in _LINE_CONTENT.finditer(text, start, end)
    ]


def masked_at(text: str, ranges: list[Range]) -> str:
    parts, done = [], 0
    for start, end in ranges:
        parts += [text[done:start], MASK]
        done = end
    return "".join([*parts, text[done:]])


def _merged(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _tokens(text: str, narrow: bytes) -> Iterator[Range]:
    runs, long_run = narrow.translate(_TOKEN_MAP) + b" ", b"x" * _SHORTEST_TOKEN
    end = 0
    while (start := runs.find(long_run, end)) >= 0:
        end = runs.find(b" ", start)
        for token in _TOKEN.finditer(text, start, end):
            yield token.span()


def _url_secrets(text: str) -> Iterator[Range]:
    for match in _URL_SECRET.finditer(text):
        part = match.lastgroup or 0
        if not is_placeholder(match[part]) and match[part].lower() not in ("password", "passwd", "pass"):
            yield match.span(part)


def _private_keys(text: str) -> Iterator[Range]:
    position = 0
    while header := _KEY_HEADER.search(text, position):
        position = header.end()
        short_lines: list[Range] = []
        # A key's last line is short, and a PGP key adds a checksum. More short words are prose or code.
        while len(short_lines) <= 2 and (match := _KEY_LINE.match(text, position)):
            line = match["line"]
            if line.startswith("-") or len(line) >= _SHORTEST_TOKEN:
                yield from short_lines
                short_lines = []
            if line.startswith("-"):
                break
            position = match.end()
            if len(line) >= _SHORTEST_TOKEN:
                yield match.span("line")
            else:
                short_lines.append(match.span("line"))


def _repeats(text: str, labelled: list[Range]) -> Iterator[Range]:
    """A password that is recognised in one place is masked wherever else it stands."""
    values = dict.fromkeys(text[start:end] for start, end in labelled)
    for value in [value for value in values if len(value) >= 8 and looks_random(value)][
        :_MAX_REPEATED_VALUES
    ]:
        end = 0
        while (start := text.find(value, end)) >= 0:
            end = start + len(value)
            if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
                yield start, end
