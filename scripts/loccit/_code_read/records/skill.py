"""What makes a generated skill valid, checked before any exam."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote, urlsplit

from loccit._code_read.records.stored import KeyedQuestion
from loccit._code_read.repo.names import kebab
from loccit._code_read.repo.project import STATUS_MARK
from loccit._errors import InputError
from loccit._store.markdown import heading, scan_lines
from loccit._store.markdown.frontmatter_scanner import split_frontmatter

MAIN_FILE = "SKILL.md"
SMALL_MODULE_LINES = 500
MOST_MAIN_LINES = 500
MOST_CHARACTERS = 90_000
SECTIONS = (
    "Module Purpose & Capabilities",
    "Core Design Logic",
    "Core Data Structures",
    "State Flow",
    "Common Modification Scenarios",
)
_LONGEST_DESCRIPTION = 1024
# The host gives these names a meaning of their own, wherever they are.
_SUPPORTING_FILE = re.compile(
    r"(?:[a-z0-9][\w-]{0,40}/)?(?!(?i:skill|claude|agents)\.)[\w-]{1,60}\.md", re.ASCII
)
# When Claude Code loads a skill, it runs !`command`, attaches @path and substitutes $1.
_RUNS_COMMAND = re.compile(r"(?<!\S)!`|```!")
_ATTACHES_FILE = re.compile(r"""(?<!\S)@"?(?:[~/\\]|\.[\w./]|[\w.-]+/\S*\.\w)""")
_SUBSTITUTED = re.compile(r"(?<!\\)\$(?=\d|ARGUMENTS)")
_SCENARIO = re.compile(r"#{3,6} |[-*+] |\d+[.)] |\*\*")
_FEWEST_SCENARIOS = 3
_ANGLE_BRACKETS = re.compile(r"<[^<>]*>")
_HEADING_NUMBER = re.compile(r"^[\d. ]+")
_WORD = re.compile(r"[^\W_]+")
_ABSOLUTE_ADDRESS = re.compile(r"[A-Za-z][\w+.-]+:|//")


def as_plain_text(body: str) -> str:
    """`body` with the host's argument placeholders escaped."""
    return _SUBSTITUTED.sub(r"\\$", body)


def defused(text: str) -> str:
    """Text from the repository or a model, made safe to put into a `SKILL.md` that code writes."""
    text = _RUNS_COMMAND.sub(lambda match: match[0].replace("!", " ! "), text)
    return as_plain_text(_ATTACHES_FILE.sub(lambda match: f"\\{match[0]}", text))


def skill_problems(files: Mapping[str, str], name: str) -> list[str]:
    """Why these files are not a valid skill called `name`, whoever wrote them."""
    if MAIN_FILE not in files:
        return [f"{MAIN_FILE} is missing."]
    try:
        fields, _ = split_frontmatter(files[MAIN_FILE], MAIN_FILE)
    except InputError as error:
        return [str(error)]
    if files[MAIN_FILE].removeprefix("\ufeff")[:1].isspace():
        fields = {}  # a skill's frontmatter counts only on the first line
    problems = []
    if fields.get("name") != name:
        problems.append(f"{MAIN_FILE}: the frontmatter must have `name: {name}`.")
    description = fields.get("description")
    if not isinstance(description, str) or not description.startswith("Use when"):
        problems.append("The description must start with 'Use when'.")
    elif len(description) > _LONGEST_DESCRIPTION:
        problems.append(f"The description is over {_LONGEST_DESCRIPTION:,} characters. Shorten it.")
    if (lines := files[MAIN_FILE].count("\n")) > MOST_MAIN_LINES:
        problems.append(
            f"{MAIN_FILE} has {lines} lines with its frontmatter; the limit is {MOST_MAIN_LINES}."
        )
    if (size := sum(map(len, files.values()))) > MOST_CHARACTERS:
        problems.append(f"The skill has {size:,} characters in all; the limit is {MOST_CHARACTERS:,}.")
    return problems + [
        f"{path}: the link to {target} leads to no file of the skill. Name source files in backticks."
        for path, text in files.items()
        if path.endswith(".md")
        for target in _linked_files(path, text)
        if target not in files
    ]


def draft_problems(written: Mapping[str, str], files: Mapping[str, str], *, small: bool) -> list[str]:
    """The further rules for what a model wrote. `files` is the whole skill."""
    main = files.get(MAIN_FILE, "")
    problems = []
    for path in written.keys() - {MAIN_FILE}:
        if small:
            problems.append(f"{path}: a module under {SMALL_MODULE_LINES} lines gets {MAIN_FILE} alone.")
        elif not _SUPPORTING_FILE.fullmatch(path):
            problems.append(
                f"{path!r} cannot be used. Give supporting files plain names, as in reference.md."
            )
        elif path not in _linked_files(MAIN_FILE, main):
            problems.append(f"{MAIN_FILE} must link to {path}, and say when to read it.")
    if STATUS_MARK in written.get(MAIN_FILE, ""):
        problems.append(f"{MAIN_FILE} must not state its own status. Code adds that line.")
    if len({path.lower() for path in files}) < len(files):
        problems.append("Two file names differ only in case. Rename one.")
    return sorted(problems) + [
        f"{MAIN_FILE}: Claude Code would act on {match[0]!r} when it loads the skill. Reword that, or put a "
        "backtick directly in front of it."
        for pattern in (_RUNS_COMMAND, _ATTACHES_FILE)
        if MAIN_FILE in written and (match := pattern.search(main))
    ]


def description_problems(description: str, project: str, module: str) -> list[str]:
    letters = kebab(description).replace("-", "")
    if any(name.replace("-", "") not in letters for name in (project, module)):
        return [f"The description must name the module ({module}) and the project ({project})."]
    if _ANGLE_BRACKETS.search(description):
        return ["The description must not hold anything in angle brackets."]
    return []


def layout_problems(main: str) -> list[str]:
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for line in scan_lines(main):
        if (title := heading(line)) and title[0] <= 2:
            words = _HEADING_NUMBER.sub("", title[1]).replace(" and ", " & ")
            current = sections.setdefault(kebab(words), [])
        elif line.text.strip():
            current.append("" if line.fenced else line.text)
    empty = [title for title in SECTIONS if not sections.get(kebab(title))]
    problems = [f"{MAIN_FILE} needs a section '## {title}' with content." for title in empty]
    scenarios = sections.get(kebab(SECTIONS[-1]))
    if scenarios and sum(bool(_SCENARIO.match(line)) for line in scenarios) < _FEWEST_SCENARIOS:
        problems.append(f"'{SECTIONS[-1]}' needs three or more changes, each a list item or a ### heading.")
    return problems


def leaked_keys(files: Mapping[str, str], questions: Iterable[KeyedQuestion]) -> list[str]:
    """A skill teaches the module; it never carries an exam's question or key."""
    texts = {path: f" {words_of(text)} " for path, text in files.items()}
    return [
        f"{path} repeats the {label} of {question['id']}. Remove it, and explain the behaviour in your own "
        "words where it belongs."
        for question in questions
        for label, secret in (
            ("ID", question["id"]),
            ("wording", question["question"]),
            ("answer key", question["answer_key"]),
        )
        for path, text in texts.items()
        if words_of(secret) and f" {words_of(secret)} " in text
    ]


def words_of(text: str) -> str:
    """`text` without case, punctuation or Markdown marks."""
    return " ".join(_WORD.findall(text.casefold()))


def _linked_files(path: str, text: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    for block in MarkdownIt().parse(text):
        for token in block.children or ():
            address = str(token.attrs.get("href") or token.attrs.get("src") or "")
            if not _ABSOLUTE_ADDRESS.match(address) and (target := urlsplit(address).path):
                yield posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target)))
