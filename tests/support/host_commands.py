"""Finding the commands that a page quotes, and parsing them as the real command line would."""

import re
import shlex

import click

from loccit._cli.root import root
from loccit._store.markdown import scan_lines

_DIRECT = {"hash_files": "scan", "audit_links": "audit-links", "check_quotes": "check-quotes", "run": ""}
_START = re.compile(
    r"(?:^|\$ |\| |&& )"
    r"""(?:loccit(?= )|(?:python3?|sh) (?:"[^"]*|\S*)scripts/(?P<script>\w+)\.(?:py|sh)"?)(?P<rest>.*)""",
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"<[^<>]+>|[A-Z][A-Z0-9_-]*\b.*|\$.*")


def all_commands(group=root):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield command
        if isinstance(command, click.Group):
            yield from all_commands(command)


def quoted_commands(markdown):
    """The arguments of each `loccit` command in a code span or a code block."""
    for line in scan_lines(re.sub(r"\\\n\s*", " ", markdown)):
        for code in [line.text] if line.fenced else re.findall(r"`([^`]+)`", line.text):
            if match := _START.search(code.strip().replace("\\|", "|")):
                script = match["script"] or "run"
                yield f"{_DIRECT.get(script, script)}{match['rest']}".strip()


def fault_in(arguments):
    """Why the command line would reject `arguments`, or None. A bare command's name is only a mention."""
    words = _words(arguments)
    command = root
    while words and isinstance(command, click.Group) and not words[0].startswith("-"):
        if _PLACEHOLDER.fullmatch(words[0]) or words[0] == "…":
            return None
        name, *others = words.pop(0).split("|")
        if unknown := [each for each in (name, *others) if not command.get_command(None, each)]:
            return f"no command {unknown[0]}"
        command = command.get_command(None, name)
    is_partial = "…" in words or not words or words[0].startswith("-")
    context = click.Context(command, help_option_names=["-h", "--help"])
    try:
        values, extra, _ = command.make_parser(context).parse_args([word for word in words if word != "…"])
    except click.UsageError as error:
        return error.message
    if extra:
        return f"unexpected {extra}"
    faults = (
        _fault_in_value(parameter, values.get(parameter.name), is_partial) for parameter in command.params
    )
    return next(filter(None, faults), None)


def _words(arguments):
    arguments = re.split(r"\s(?:<<|#|\d?>>?\s|<\s|\|\s|&&)", f"{arguments} ")[0]
    arguments = re.sub(r"<[^<>]+>", lambda match: match[0].replace(" ", "_"), arguments)
    # `[--a|--b]` and `[--a | --b]` offer two options.
    arguments = re.sub(r"\|(?=--)", " ", re.sub(r"\](…|\.\.\.)?|\[", "", arguments))
    return ["…" if word == "..." else word for word in shlex.split(arguments)]


def _fault_in_value(parameter, value, is_partial):
    given = [
        each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, str)
    ]
    if parameter.required and not given and not is_partial:
        return f"missing {parameter.human_readable_name}"
    if not isinstance(parameter.type, click.Choice | click.types.IntParamType | click.types.FloatParamType):
        return None
    for choice in (part for each in given if not _PLACEHOLDER.fullmatch(each) for part in each.split("|")):
        try:
            parameter.type.convert(choice, None, None)
        except click.BadParameter as error:
            return error.message
    return None
