"""Invoice, order, case and other reference numbers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_LABELS = {
    "invoice": "invoice invoices bill receipt rechnung facture factuur factura fatura fiscal",
    "order": "order po p.o. booking bestell bestellung auftrag commande bestel bestelling pedido encomenda",
    "case": "case docket action claim aktenzeichen az dossier affaire zaak expediente processo",
    "contract": "contract agreement vertrag contrat contrato",
    "customer": "customer client kunden klant cliente",
    "account": "account acct konto compte rekening cuenta conta",
    "reference": "reference ref referenz kenmerk referentie referencia",
}
_TYPES = {word: name for name, words in _LABELS.items() for word in words.split()}
_PREFIXES = {"INV": "invoice", "PO": "order", "ORD": "order"}
_NUMBER_WORD = r"(?:number|nummer|numero|num|nr|no|n ?[°o]|n\.o|id|#)"
_LABEL = re.compile(
    rf"(?<![a-z])(?P<lead>{_NUMBER_WORD}\.? (?:de la |de |d'|da |do |del ))?"
    rf"(?P<label>{'|'.join(map(re.escape, sorted(_TYPES, key=len, reverse=True)))})"
    rf"(?P<number>s?[ .-]{{0,2}}{_NUMBER_WORD})?(?P<gap>(?![a-z])[\s.:#|*\"=,;\\]{{1,40}}|(?<=[#°]))$"
)
_TYPE_STEM = re.compile("|".join(map(re.escape, _TYPES)))  # A quick test before the slow one.
_TOKEN = re.compile(r"[^\W_](?:\w|[-/.:](?=\w)){0,63}")
_TOKEN_HEAD = re.compile(r"[^\W\d_](?:[^\W\d]|[-/](?![-/])){0,30}$")
_CODE = re.compile(r"(?=(?:\D*\d){4})(?:[A-Z][A-Z\d_/-]+|\d+[-/]?[A-Z]{2,}[-/]?\d[A-Z\d/-]*)")
_COURT_NUMBER = re.compile(r"\d:\d\d-[a-z]{2}-\d{3,}.*")
_NO_KEY = re.compile(r"\d{1,3}(?:\.\d{3})*\.\d\d|\d+(?:st|nd|rd|th)|\d+-[a-z]{3,}|(?:19|20)\d\d")
_AMOUNT_GOES_ON = re.compile(r",\d{2,3}\b(?!-)| ?[%€]")
_CELL_BORDER = re.compile(r" *[|\t]")
_STANDARD = re.compile(r"(?:ISO|IEC|RFC|UTF|IEEE|DIN|EN|SHA|FY)-?\d.*|(?:USD|EUR|GBP|CHF|INR|RMB)\d+")
_DIGITS = re.compile(r"\d+")
_HEADING_NUMBER = re.compile(r"[\d.]{1,5}")
_BREAK = re.compile(r"[.,;]\s|\n\s*\n")
_PREFIX_END = re.compile(r"[-/_\d]")
_HEADING_FILLER = re.compile(rf"(?<![a-z]){_NUMBER_WORD}(?![a-z])|[.:]")
# A key of one or two characters needs one of these, or a #, just before it.
_NUMBER_SIGNS = ("no. ", "nr. ", "no ", "r: ", "° ")
_SHORTEST_KEY = 3
_HEAD_REACH, _LABEL_REACH = 30, 72
_LONGEST_ROW = 200
_MOST_HEADING_WORDS = 8


class Key(NamedTuple):
    start: int
    end: int
    type: str | None
    """None for a code that no label explains."""


def find_keys(text: str, folded: str) -> Iterator[Key]:
    end = 0
    for digits in _DIGITS.finditer(folded):
        start = digits.start()
        if start < end:
            continue
        glued = start > 0 and (folded[start - 1].isalpha() or folded[start - 1] in "-/_")
        head = _TOKEN_HEAD.search(folded, max(end, start - _HEAD_REACH), start) if glued else None
        token = _TOKEN.match(folded, head.start() if head else start)
        if token:
            end = token.end()
            if key := _key(text, folded, *token.span()):
                yield key


@lru_cache(maxsize=1024)
def key_type(heading: str) -> str | None:
    """The type of key that a folded heading such as "invoice no." announces."""
    match = _LABEL.fullmatch(heading.replace("_", " ") + " ")
    return _TYPES[match["label"]] if match else None


def _key(text: str, folded: str, start: int, end: int) -> Key | None:
    token = text[start:end]
    is_short = len(token) < _SHORTEST_KEY
    if (
        is_short
        and "#" not in folded[max(0, start - 2) : start]
        and not folded.endswith(_NUMBER_SIGNS, 0, start)
    ):
        return None
    label = _label_before(folded, start)
    if label and not _AMOUNT_GOES_ON.match(folded, end) and not _heads_another_column(folded, label, end):
        is_heading = "\n#" in label["gap"] and ("##" in label["gap"] or _HEADING_NUMBER.fullmatch(token))
        is_named = label["lead"] or label["number"] or ("#" in label["gap"] and not is_heading)
        is_apart = _BREAK.search(label["gap"]) and label["label"] not in ("az", "ref")
        if is_named or not (is_heading or is_apart or is_short or _NO_KEY.fullmatch(token.lower())):
            return Key(start, end, _TYPES[label["label"]])
    if _COURT_NUMBER.fullmatch(token):
        return Key(start, end, "case")
    prefix = _PREFIXES.get(_PREFIX_END.split(token, maxsplit=1)[0])
    if prefix or (_CODE.fullmatch(token) and not _STANDARD.fullmatch(token)):
        return Key(start, end, prefix or _column_heading(folded, start, end))
    return None


def _label_before(folded: str, start: int) -> re.Match[str] | None:
    window = max(0, start - _LABEL_REACH)
    if _TYPE_STEM.search(folded, window, start):
        return _LABEL.search(folded, window, start)
    return None


def _heads_another_column(folded: str, label: re.Match[str], end: int) -> bool:
    """Whether the label ends a table's headings, and the token is the first cell of the row below."""
    before = folded[max(0, label.start() - 4) : label.start()].rstrip(" ")
    return "\n" in label["gap"] and before.endswith(("|", "\t")) and bool(_CELL_BORDER.match(folded, end))


def _column_heading(folded: str, start: int, end: int) -> str | None:
    """The label above a code that is the first or last of its row."""
    row = folded.rfind("\n", max(0, start - _LONGEST_ROW), start)
    above = folded[max(0, row - _LONGEST_ROW) : max(0, row)].rpartition("\n")[2]
    words = _HEADING_FILLER.sub(" ", above).split()
    if not words or _DIGITS.search(above) or len(words) > _MOST_HEADING_WORDS:
        return None
    if start == row + 1:
        return _TYPES.get(words[0])
    return _TYPES.get(words[-1]) if folded[end : end + 1] in ("", "\n") else None
