"""The parts of a Markdown text that a viewer strikes out, hides or shows as not ticked."""

import re
from collections.abc import Iterator

from loccit._sources.marks import Mark, MarkKind, blank_dead

SUFFIXES = (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".rmd", ".qmd")

_SIGNS = ("~~", "<", "[ ]")
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
# Code comes first, since whatever it holds is shown as written.
_MARKUP = re.compile(
    rf"""^[ \t>]*(?:[-*+][ ]|\d+\.[ ])?(?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}})
        (?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
      | \\[`~<]
      | (?<!`)(?P<ticks>`{{1,8}})(?!`){_IN_PARAGRAPH}{{1,1000}}?(?<!`)(?P=ticks)(?!`)
      | (?P<struck>(?<!~)~~(?=[^\s~])(?:(?!~~){_IN_PARAGRAPH})+(?<=\S)~~(?!~))
      | (?P<hidden>^[ ]{{0,3}}<!--(?s:.*?)(?:-->|\Z)|<!--(?:(?!<!--){_IN_PARAGRAPH})*?-->)
      | <(?P<tag>[a-z][a-z0-9]*)(?P<attributes>\s[^<>]*)?>
      | ^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+(?P<box>\[[ ]\])(?=[ \t]+\S)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
# A task's words go on over indented lines, up to the next item.
_TASK = re.compile(r".*(?:\n[ \t]+(?![-*+] |\d+[.)] )\S.*)*")
_STRIKING_TAGS = ("del", "s", "strike")
_HIDING = re.compile(r"""(?:^|\s)hidden(?:=\S*)?(?=\s*(?:$|[\w-]+=))|display\s*:\s*none""", re.IGNORECASE)


def markdown_marks(text: str) -> Iterator[Mark]:
    """Each mark, with its markup."""
    if not any(sign in text for sign in _SIGNS):
        return
    unclosed: set[str] = set()
    for match in _MARKUP.finditer(text):
        if match["struck"]:
            yield Mark(*match.span(), "struck")
        elif match["hidden"]:
            yield Mark(match.end() - len(match[0].lstrip()), match.end(), "hidden")
        elif match["box"] and (task := _TASK.match(text, match.start("box"))):
            yield Mark(task.start(), task.start() + len(task[0].rstrip()), "unticked")
        elif match["tag"] and (kind := _kind_of(match)) and (tag := match["tag"].lower()) not in unclosed:
            if end := _end_of_element(text, tag, match.end()):
                yield Mark(match.start(), end, kind)
            else:
                unclosed.add(tag)  # Looking again for each would take the square of the time.


def live_markdown(text: str) -> str:
    """`text`, at the same length, with spaces in place of what is not live."""
    return blank_dead(text, sorted(markdown_marks(text)))


def _kind_of(opening: re.Match[str]) -> MarkKind | None:
    attributes = opening["attributes"] or ""
    if opening["tag"].lower() in _STRIKING_TAGS or "line-through" in attributes:
        return "struck"
    return "hidden" if _HIDING.search(attributes) else None


def _end_of_element(text: str, tag: str, start: int) -> int | None:
    depth = 1
    for match in re.compile(rf"<(/?){tag}(?:\s[^<>]*)?>", re.IGNORECASE).finditer(text, start):
        depth += -1 if match[1] else 1
        if not depth:
            return match.end()
    return None
