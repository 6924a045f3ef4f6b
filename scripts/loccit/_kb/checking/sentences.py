"""Cutting a page or an answer into sentences, each with the rows that it cites."""

import re
from collections.abc import Container, Iterator

from loccit._answers.check.drafts.cutting import statements_in
from loccit._evidence.values.figures import figures_in
from loccit._kb.checking.backing import CODE_SPAN
from loccit._kb.checking.results import Form, Sentence
from loccit._kb.files.pages import OPEN_QUESTIONS, PLACEHOLDER, RELATED, UNBACKED, Page
from loccit._kb.files.prose import find_section
from loccit._kb.files.shapes import MENTION, ids_in
from loccit._sources.read import document_from_bytes
from loccit._store.markdown import Line, one_line, unescape

_PURPOSE = "Why This KB Cares"
_ABOUT_THE_PAGE = (_PURPOSE, "Sources and Further Reading", RELATED, OPEN_QUESTIONS)
_ASIDE = "Here the writer speaks of the page itself: why it is kept, what it draws on, what it leaves out."
_ID = r"(?:EV|C|Q|DD)-\d+"
_CITATION = rf"[\[(]`?{_ID}(?:[,; –`]|\.\.|{_ID})*[\])]"
_CITATIONS = re.compile(rf" ?{_CITATION}")
_CITED_AFTER_THE_STOP = re.compile(rf"""([.!?]["”’)]*)((?: ?{_CITATION})+)(?!\()""")
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")
_LINK_DEFINITION = re.compile(r" {0,3}\[[^\]]+\]: +\S+\s*$")
# The lines that `pass finish` itself adds: pointers, questions and unusable sources.
_ADDED_BY_CODE = re.compile(
    r"- (?:none surfaced$|Q-\d+: |`[^`]+` could not be used: |\[?`[^`]+`\S*: `[a-z-]+`, \d+ EV row\(s\) in )"
)
_LINE_NUMBER = re.compile(r"\d+")


def sentences_of(page: Page, source_names: Container[str]) -> Iterator[Sentence]:
    """All but the scaffold's placeholders, what is marked TBD-cite, and what code wrote."""
    sections = {title: find_section(page.lines, title) for title in _ABOUT_THE_PAGE}
    section_of = {line.number: title for title, found in sections.items() if found for line in found.lines}
    lines = [""] * (page.status.end if page.status else 0)
    lines += [_to_cut(line, is_aside=line.number in section_of) for line in page.lines]
    if not any(map(str.strip, lines)):
        return

    def plain(text: str) -> str:
        # A short name between backticks is no identifier of the code.
        text = CODE_SPAN.sub(lambda span: span[1] if span[1] in source_names else span[0], text)
        return unescape(one_line(MENTION.sub("", _CITATIONS.sub("", text))))

    # As plain text, since the site shows what a Markdown reader would take for hidden.
    document = document_from_bytes("\n".join(lines).encode("utf-8-sig", "replace"), "page.txt")
    for statement in statements_in(document):
        text = plain(statement.text)
        if UNBACKED.search(text) or not any(map(str.isalnum, text)):
            continue
        place = _LINE_NUMBER.search(statement.loc)
        number = int(place[0]) if place else 1
        lead_ins = [line for line in statement.context.split("\n") if plain(line).endswith(":")]
        rows = tuple(ids_in(statement.text) or ids_in(" ".join(lead_ins)))
        context, section = plain(statement.context), section_of.get(number)
        form: Form = "uncited"
        if rows:
            form = "cited"
        elif section and not (section == _PURPOSE and any(figures_in(text))):
            form, context = "aside", f"{_ASIDE} {context}"
        elif statement.is_heading or text.endswith(":"):
            form = "aside"
        yield Sentence(page.path, number, text, form, rows, context, statement.is_heading and not rows)


def _to_cut(line: Line, *, is_aside: bool) -> str:
    text = line.text
    if PLACEHOLDER.match(text) or _LINK_DEFINITION.match(text) or (is_aside and _ADDED_BY_CODE.match(text)):
        return ""
    return _CITED_AFTER_THE_STOP.sub(r"\2\1", _LINK_TARGET.sub("", text))
