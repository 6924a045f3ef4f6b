"""Holding the numbers and quotations of a paragraph against the evidence rows that it cites."""

import re
from collections.abc import Mapping

from loccit._evidence.quotes.markdown_texts import QuotableText, Quotation
from loccit._evidence.values.unstated import missing_values
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import load_quotes
from loccit._kb.files.shapes import EVIDENCE, MENTION, id_ranges, ids_in
from loccit._store.markdown import shorten

_QUOTED = re.compile(r'(?<!\w)["“]([^\s"“”][^"“”]*)["”]')
_FEWEST_QUOTED_WORDS = 4
_LONGEST_SHOWN = 120
# Code, a link's target and the number of a list item hold digits that claim nothing.
_NOT_PROSE = re.compile(r"`[^`]*`|\]\([^)]*\)|^\W*\d+[.)] ")
_DIGIT = re.compile(r"\d")


def unsupported(project: Project, paragraphs: Mapping[str, str]) -> list[str]:
    """For each place, the numbers, dates and quotations in its text that none of the rows it cites holds."""
    rows, quotes = project.table(EVIDENCE).by_key, load_quotes(project)
    found = []
    for place, text in paragraphs.items():
        cited = [row for row in ids_in(text) if row in rows]
        if not cited:
            continue
        quoted = {row: quotes[row]["quote"] for row in cited if row in quotes}
        backing = [f"{rows[row].text('Claim')}\n{quoted.get(row, '')}" for row in cited]
        words = _NOT_PROSE.sub(" ", MENTION.sub(" ", text))
        # Prose often counts in words ("all three contracts"), which no single quote could hold.
        values = missing_values(words, "\n".join(backing))
        if lacking := [value for value in values if _DIGIT.search(value)]:
            found.append(f"{place}: {', '.join(lacking)} is not in the cited evidence ({id_ranges(cited)})")
        # A claim is a paraphrase, so it backs a quotation only where the row has nothing better.
        wordings = [quoted.get(row, rows[row].text("Claim")) for row in cited]
        for passage in _QUOTED.findall(words):
            is_held = any(QuotableText.of(wording).find(Quotation(passage)) for wording in wordings)
            if len(passage.split()) >= _FEWEST_QUOTED_WORDS and not is_held:
                found.append(
                    f"{place}: “{shorten(passage, _LONGEST_SHOWN)}” is in no quote of {id_ranges(cited)}"
                )
    return found
