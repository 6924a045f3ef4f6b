"""Picking the fields of the pack's domain, where a label or a set phrase gives them away."""

import re
from collections import Counter
from collections.abc import Iterator

from loccit._pack.cues.facts import MOST_CHARACTERS
from loccit._pack.cues.statements import Reading
from loccit._pack.stages.extractive.pick import Pick, marked_if_cut, quotable
from loccit._pack.stages.extractive.prose import words_in
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume

_MOST_OF_A_FIELD = 2
_LONGEST_QUOTE = 240
# How much is quoted before a field that stands late in its sentence.
_LEAD = 60
_REST_OF_TAG = re.compile(r'[\w-]+="[^<>]*>')


def _labelled(labels: str) -> str:
    return rf"^\W*(?:{labels})[ *]*[:|\t]\W*\w"


_FIELDS = {
    "legal": {
        "Court": r"\b(?:district|supreme|superior|circuit|high|county|bankruptcy|crown) court\b"
        r"|\bcourt of (?:appeals?|chancery|justice)|\b(?:amts|land|arbeits)gericht\b",
        "Case number": r"\b(?:case|docket|claim|action) (?:no\b|number|#)\W*\w*\d"
        r"|\b\d:\d\d-[a-z]{2}-\d|aktenzeichen",
        "Parties": _labelled("plaintiffs?|defendants?|claimant|respondent|appellant|parties"),
        "Statute": r"\d u\.?s\.?c\b|\d c\.?f\.?r\b|\bact,? (?:of )?(?:18|19|20)\d\d\b|\bregulation \(e[uc]\)"
        r"|§ ?\d+\w? (?:abs\. \d+ )?(?:bgb|hgb|zpo|stgb)\b",
        "Precedent": r"\w v\.? \w[^;]{2,80}?(?:\d+ (?:u\.s\.|f\.|s\. ?ct"
        r"|[ans]\.[a-z\d])|[(\[](?:18|19|20)\d\d[)\]])",
        "Governing law": r"\bgoverned\b.{0,60}\blaws? of\b",
        "Term": r"\b(?:initial )?term of this (?:agreement|contract|lease)\W+(?:shall|will|is)\b",
        "Termination": r"\bmay terminate this (?:agreement|contract|lease)\b",
        "Liability cap": r"\bliability\b.{0,120}\b(?:not exceed|limited to the)\b",
        "Deadline": r"\b(?:no|not) later than\b.{0,40}\d|\bdeadline\b.{0,60}\d|\bon or before\b.{0,20}\d",
    },
    "finance": {
        "Invoice number": r"^\W*(?:invoice|rechnung|factuur|facture|fac?tura)s?\W?(?:n[a-z°]*|#)\W*[\w/-]*\d",
        "Account number": r"\biban\W+[a-z]{2}\d\d|\baccount (?:no\b|number|#)\W*\d",
        "Parties": _labelled("from|to|bill(?:ed)? to|vendor|supplier|customer|seller|buyer"),
        "Date": r"^\W*(?:invoice date|date(?: of issue)?|(?:rechnungs|factuur ?)?datum|fecha)\W+(?:\w+ )?\d",
        "Due date": r"\b(?:due date|due (?:on|by)|fallig\w*|zahlbar bis|vervaldatum"
        r"|echeance|venci?mi?ento)\b.{0,20}\d",
        "Amount": r"(?:^|\t)\W*(?:grand |factuur )?(?:tota+l|amount due|balance due"
        r"|gesamt\w*|rechnungsbetrag)\b\D{0,30}\d",
        "Payment status": r"\b(?:paid in full|unpaid|overdue|(?:been|was|is) paid"
        r"|bezahlt|(?:vooruit)?betaald)\b"
        rf"|{_labelled('(?:payment )?status')}",
    },
    "sales": {
        "Account": _labelled("account|customer|company|prospect"),
        "Stage": _labelled("(?:deal |sales )?stage") + r"|\bclosed[- ](?:won|lost)\b",
        "ACV": r"\b(?:acv|arr|annual contract value|deal size)\b.{0,40}\d",
        "Closing date": r"\b(?:clos(?:e|ing) date|expected (?:to )?close|target close)\b.{0,40}\d",
        "Decision-makers": r"\b(?:decision[- ]?makers?|economic buyer|champion)\b.{3}",
        "Objections": r"\b(?:objections?|objected|pushed back|concerned (?:about|that))\b.{3}",
    },
    "research": {
        "Hypothesis": r"\bwe hypothesi[sz]ed?|\b(?:our|the) hypothesis\b|\b(?:aim"
        r"|objective) of this|^\W*hypothesis\W+\w",
        "Method": _labelled("methods?|methodology|design")
        + r"|\bwe (?:conducted|performed|used|propose|surveyed)\b|\brandomi[sz]ed\b",
        "Sample size": r"\bn ?= ?\d|\bsample size\b.{0,30}\d|\b\d[\d,]+ (?:participants"
        r"|patients|subjects|respondents)\b",
        "Findings": _labelled("results?|findings|conclusions?")
        + r"|\bwe (?:found|find|show|conclude) that\b|\bresults (?:show|indicate|suggest)",
        "Confidence": r"\bp ?[<=] ?0?\.\d|\b9[059]% (?:ci|confidence)\b",
        "Citation": r"\bdoi(?:\.org/|:? ?)10\.\d|\barxiv:\d",
    },
    "medical": {
        "Diagnosis": _labelled("(?:\\w+ )?diagnos[ei]s?|assessment|impression|dx") + r"|\bdiagnosed with\b",
        "Medication": _labelled("(?:\\w+ )?medications?|rx|prescribed"),
        "Dosage": r"\d ?(?:mg|mcg|ml|iu|units)\b(?!/dl|/l\b)",
        "Service date": _labelled(
            "date of (?:service|visit)|(?:service|visit|admission|discharge) date|admitted"
        ),
        "Provider": _labelled("provider|physician|attending(?: physician)?|clinician|seen by"),
        "Encounter type": _labelled("(?:encounter|visit)(?: type)?"),
    },
}


def with_fields(volume: Volume, domain: str | None, picks: Iterator[Pick]) -> Iterator[Pick]:
    """`picks` and the domain's fields. Where both quote the very same words, the field's name is used."""
    fields = {pick.words: pick for pick in _fields(volume, domain)}
    for pick in picks:
        if pick.role == "key" and (same := fields.pop(pick.words, None)):
            yield pick._replace(fields={**pick.fields, **same.fields, "type": pick.fields["type"]})
        else:
            yield pick
    yield from fields.values()


def _fields(volume: Volume, domain: str | None) -> Iterator[Pick]:
    """The code domain has no entry: notes on code list imports and symbols in any domain."""
    if domain not in _FIELDS or volume.genre != "docs" or len(volume.document.text) > MOST_CHARACTERS:
        return
    cues = {name: re.compile(pattern) for name, pattern in _FIELDS[domain].items()}
    reading, counts, seen = Reading(volume.path, volume.document), Counter[str](), set()
    for statement in reading.statements:
        text = reading.folded[statement.span.start : statement.span.end].replace("\n", " ")
        for name, cue in cues.items():
            match = cue.search(text) if counts[name] < _MOST_OF_A_FIELD and text not in seen else None
            if not match:
                continue
            # Of a long sentence, quote the part that holds the field.
            skip = 0
            if match.start() > _LONGEST_QUOTE // 2:
                skip = text.rfind(" ", 0, match.start() - _LEAD) + 1
            if skip and (tag := _REST_OF_TAG.match(text, skip, match.start())):
                skip = tag.end()
            span = Span(statement.span.start + skip, statement.span.end)
            if words := quotable(volume, span, _LONGEST_QUOTE):
                counts[name] += 1
                seen.add(text)
                shown = marked_if_cut(words_in(volume, words), words, span)
                if skip:
                    shown = f"… {shown}"
                shown = re.sub(rf"(?i)^{name}s?: *(?=\S)", "", shown)
                yield Pick("key", {"type": "spec", "name": name, "text": shown}, words, statement.span)
