"""A mail's body, with the earlier messages that it quotes marked as such."""

import re
from itertools import groupby

from loccit._sources.formats.flow import Flow
from loccit._sources.formats.html import read_markup
from loccit._sources.marks import Mark, marked, merged

_BLANK_LINE = re.compile(r"\n[>\s]*\n")
# ">5 mm" is a limit, and ">From" a mailbox's escape.
_QUOTED_LINE = re.compile(r">(?![=\d]|From )")
# Outlook and most forwards mark no line. All that follows their divider or header block is an earlier mail.
_EARLIER_MESSAGE = re.compile(
    r"""^-{2,}\ ?(?:original\ message|forwarded\ message|ursprüngliche\ nachricht|weitergeleitete\ nachricht
          |message\ d'origine|message\ transféré|mensaje\ original|oorspronkelijk\ bericht)\ ?-{2,}
      | ^begin\ forwarded\ message:
      | ^\*?(?:from|von|de|van|da)\ ?:.{1,200}?\s\*?(?:sent|date|gesendet|datum|envoyé|enviado(?:\ el)?
          |verzonden|inviato)\ ?:(?s:.{1,1000}?)
        \s\*?(?:subject|betreff|objet|asunto|assunto|onderwerp|oggetto)\ ?:""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def read_body(text: str, flow: Flow, *, is_html: bool) -> None:
    first = len(flow.document.units)
    if is_html:
        read_markup(text, flow, is_mail=True)
    else:
        for paragraph in _BLANK_LINE.split(text):
            lines = [line.strip() for line in paragraph.split("\n") if line.strip()]
            runs = groupby(lines, lambda line: bool(_QUOTED_LINE.match(line)))
            flow.add("\n".join(_joined(list(run), is_quoted=is_quoted) for is_quoted, run in runs))
    mark_earlier_message(flow, first)


def mark_earlier_message(flow: Flow, first: int = 0) -> None:
    """In the body that begins at the unit `first`, mark everything from an earlier message's opening on."""
    units = flow.document.units
    earlier = _EARLIER_MESSAGE.search("\n".join(unit.text for unit in units[first:]))
    start = earlier.start() if earlier else 0
    for index in range(first, len(units)) if earlier else ():
        unit = units[index]
        units[index] = unit._replace(
            marks=merged([*unit.marks, Mark(max(start, 0), len(unit.text), "quoted")])
        )
        start -= len(unit.text) + 1


def _joined(lines: list[str], *, is_quoted: bool) -> str:
    text = "\n".join(lines)
    return marked(text, "quoted") if is_quoted else text
