"""What kind of paper a document is by its own title, and who issued it."""

import re
from typing import NamedTuple

from loccit._evidence.language import fold
from loccit._pack.cues.statements import Reading

_OPENING = 2_500
_TITLES = {
    "credit note": r"credit (?:note|memo)|gutschrift|creditnota|creditfactuur|avoir|nota de credito",
    "notice": r"reminder|mahnung|herinnering|aanmaning|rappel|remittance|statement of account|overdue"
    r"|delivery note|lieferschein|quotation|pro ?forma|minutes|memo|memorandum|re(?=:)|subject(?=:)|dear",
    "invoice": r"invoice|receipt|rechnung|factuur|facture|fac?tura|nota fiscal",
    "order": r"(?:purchase|sales|work) order|order confirmation|bestellung|bon de commande",
    "agreement": r"agreement|contract|lease|terms|addendum|amendment|\w*vertrag|contrato?|\w*overeenkomst",
}
_TITLE = re.compile("|".join(rf"\b({words})\b" for words in _TITLES.values()))
_COMPANY = re.compile(
    r"((?:[A-ZÀ-Ý][\w&.'-]{0,30},? ){1,4})(?i:inc|llc|llp|ltd|limited|corp|corporation|gmbh|ag|plc|b\.?v|n\.v"
    r"|s\.a|sarl|l\.p)\b"
)
_ISSUER = re.compile(
    r"(?m)^\W*(?:from|vendor|supplier|seller|issued by|lieferant)\W*?[:|][ *]*(\w[^\n,|]{1,50})"
)
_COMPANY_FORMS = frozenset({"inc", "llc", "llp", "ltd", "limited", "corp", "corporation", "gmbh", "plc"})


class Paper(NamedTuple):
    # One of the keys of `_TITLES`, or "" if its opening has no such title.
    kind: str
    issuer: str

    @property
    def is_instrument(self) -> bool:
        return self.kind in ("invoice", "order", "agreement", "credit note")


def paper_of(reading: Reading) -> Paper:
    issuer = _ISSUER.search(reading.folded, 0, _OPENING) or _COMPANY.search(reading.text, 0, _OPENING)
    return Paper(_kind(reading), company(issuer[1]) if issuer else "")


def company(name: str) -> str:
    words = re.findall(r"[a-z\d]{2,}", fold(name))
    return " ".join(word for word in words if word not in _COMPANY_FORMS and word not in ("the", "and", "to"))


def _kind(reading: Reading) -> str:
    for statement in reading.statements[:25]:
        line = reading.words(*statement.span)
        is_sentence = line.endswith(".") and len(line.split()) > 3
        if statement.span.start > _OPENING or len(statement.cells) > 3:
            break
        if statement.is_header and "|" in line:
            break
        if re.search(r"\bthis (?:[\w,&-]+ ){0,6}?(?:agreement|contract|lease)\b", line):
            return "agreement"
        if len(line) < 90 and not is_sentence and (matches := list(_TITLE.finditer(line))):
            return list(_TITLES)[min(match.lastindex or 1 for match in matches) - 1]
    return ""
