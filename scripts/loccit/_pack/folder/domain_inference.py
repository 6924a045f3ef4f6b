"""Telling a folder's domain from its names and the openings of a sample of its files."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path, PurePosixPath

from loccit._errors import LoccitError
from loccit._evidence.language import fold
from loccit._sources.folder.genre import genre_by_name
from loccit._sources.folder.inventory import Inventory, SourceFile
from loccit._sources.read import read_document
from loccit._sources.text import decode_text, looks_like_text

_SAMPLE_FILES = 40
_OPENING = 6_000
_LARGEST_PARSED = 400_000
_CLEAR_SHARE = 0.6
_CUES_NEEDED = 3
_FURNITURE = re.compile(r"(?:readme|licen[cs]e|copying|notice|changelog|contributing)\b", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[^a-z]+")
_TITLE_CHARACTERS = 80
_OPENING_PAGES = 3
_CLINICAL_CUES_NEEDED = 2
# A contract or a study may speak of patients without being anyone's record.
_CUES_OF_CONTRACT_OR_STUDY = 4


def _cues(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"\b(?:{pattern})") for pattern in patterns]


# Each cue counts once. The first of a list names the kind of document, and counts again in a name or title.
_CUES = {
    "legal": _cues(
        r"agreement|contract\b|lease\b|terms of|nda\b|complaint|judgment|affidavit|vertrag|contrat"
        r"|overeenkomst",
        r"hereby|herein|whereas|hiermit",
        r"the parties|(?:either|each|neither) party|by and between|parteien|les parties|partijen|las partes",
        r"governing law|governed by|jurisdiction|gerichtsstand",
        r"shall\b|verpflichtet|s'engage",
        r"indemnif|liabilit|warrant(?:y|ies|s)\b|haftung",
        r"terminat|kundig|resili",
        r"plaintiff|defendant|petitioner|appellant|claimant|klager",
        r"court\b|tribunal|gericht\b",
        r"pursuant to|u\.s\.c|statute|case no|docket|aktenzeichen",
        r"landlord|tenant|licensee|licensor|vermieter",
    ),
    "finance": _cues(
        r"invoice|receipt|ledger|credit note|(?:bank|account) statement|balance sheet|budget|expenses"
        r"|rechnung|factuur|facture|fac?tura",
        r"(?:sub)?tota+l\b|gesamt|summe",
        r"vat\b|tax\b|mwst|ust\b|btw|tva\b|iva\b|gst\b",
        r"due date|(?:amount|balance) due|payment terms|fallig|zahlbar|vervaldatum|echeance|venci?mi?ento",
        r"iban|bic\b|swift|sort code|account n",
        r"bill(?:ed)? to|unit price|qty|quantity|aantal|menge",
        r"(?:un)?paid\b|overdue|outstanding|remit",
        r"debit|(?:opening|closing) balance|receivable|cash flow|ebitda|net income",
        r"amount\b|betrag|bedrag|montant|importe\b",
    ),
    "sales": _cues(
        r"deal\b|opportunit|pipeline|discovery call|account plan|prospect\b|sales\b",
        r"acv\b|arr\b|annual contract value|deal size",
        r"clos(?:e|ing) date|closed[- ](?:won|lost)|expected close",
        r"decision[- ]?makers?|champion|economic buyer",
        r"objections?\b",
        r"stage ?[:|]|negotiation|qualified",
        r"demo\b|proof of concept|upsell|competitor",
        r"account executive|account ?[:|]|crm\b|quota\b",
    ),
    "research": _cues(
        r"abstract\b|paper\b|study\b|preprint|thesis",
        r"et al\b",
        r"hypothes[ie]s|research question",
        r"method(?:s|ology)\b",
        r"doi\b|arxiv|journal|proceedings",
        r"we (?:propose|present|show|found|find|report|evaluate)|findings",
        r"sample size|participants|n ?= ?\d|cohort|randomi[sz]ed",
        r"p ?[<=] ?0?\.\d|confidence interval|95% ci|significan",
        r"experiment|dataset",
    ),
}
# A record is about one person, whom a labelled field names. Papers and contracts only talk about patients.
_PATIENT_FIELD = re.compile(
    r"(?m)(?:^|[|\t,;]|  |\. )[ *#-]*(?:patient(?:in|e)?(?:[ _](?:name|id))?|paciente|pt|mrn"
    r"|medical record (?:number|no\.?)|nhs (?:number|no\.?))[ *]*[:#|,;\t]"
    r"|\bmrn\W{0,3}[a-z-]{0,4}\d{4}|\b(?:dob|d\.o\.b\.|date of birth|geburtsdatum)\W{0,4}(?:[a-z]+ )?\d"
    r"|\b\d\d?[- ]year[- ]old (?:fe)?(?:male|man|woman|boy|girl|patient)"
)
_CLINICAL = _cues(
    r"diagnos|dx\b|icd-?\d|assessment\b|impression\b",
    r"medication|prescri|medikation|rx\b|\d+ ?(?:mg|mcg)\b",
    r"chief complaint|present(?:s|ed|ing) (?:with|to)|history of|hpi\b|symptom|anamnese|complains of",
    r"discharge|admitted|admission|encounter|clinic\b|visit\b|referral|follow-up",
    r"vital|blood pressure|bp\b|pulse|hba1c|lab(?:oratory)? (?:result|report)|specimen|reference range"
    r"|befund",
    r"allerg",
    r"physician|attending|provider ?:|dr\. |m\.?d\b|nurse",
)


def infer_domain(root: Path, inventory: Inventory) -> str | None:
    """The domain that most files clearly belong to; None for a mixed folder. Nothing is written."""
    files = [
        (file, genre_by_name(file.path))
        for file in inventory.files
        if not file.skipped and not _FURNITURE.match(PurePosixPath(file.path).name)
    ]
    code = sum(genre == "code" for _, genre in files)
    documents = [file for file, genre in files if genre != "code" and (genre != "config" or not code)]
    total = code + len(documents)
    if code >= _CLEAR_SHARE * total:
        return "code" if code else None
    count = min(len(documents), _SAMPLE_FILES)
    sample = [documents[position * len(documents) // count] for position in range(count)]
    votes = Counter(domain_of(file.path, _opening(root, file)) for file in sample)
    votes.pop(None, None)
    # Short notes and tables of results cast no vote, and a missed medical folder is stored unredacted.
    if 2 * votes["medical"] > votes.total() and 3 * votes["medical"] * len(documents) >= count * total:
        return "medical"
    for domain, agreeing in votes.most_common(1):
        # Half is enough where the rest are letters and notes that point nowhere else.
        needed = 0.5 if len(votes) == 1 and not code else _CLEAR_SHARE
        if agreeing / count * len(documents) >= needed * total:
            return domain
    return None


def domain_of(path: str, opening: str) -> str | None:
    """The domain of one document."""
    text = fold(opening)
    title = f"{_NOT_LETTERS.sub(' ', fold(path))} {text.lstrip()[:_TITLE_CHARACTERS]}"
    scores = {
        domain: sum(bool(cue.search(text)) for cue in cues) + bool(cues[0].search(title))
        for domain, cues in _CUES.items()
    }
    clinical = sum(bool(cue.search(text)) for cue in _CLINICAL)
    is_about_medicine = max(scores["legal"], scores["research"]) >= _CUES_OF_CONTRACT_OR_STUDY
    if clinical >= _CLINICAL_CUES_NEEDED and _PATIENT_FIELD.search(text) and not is_about_medicine:
        return "medical"
    first, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    return first if scores[first] >= _CUES_NEEDED and scores[first] > scores[second] else None


def _opening(root: Path, file: SourceFile) -> str:
    """A file that cannot be opened here casts no vote; the build names it as a gap."""
    path = root / file.path
    try:
        with path.open("rb") as stream:
            head = stream.read(2 * _OPENING)
        if head.startswith(b"%PDF"):
            return _first_pages(path)
        if looks_like_text(head) and path.suffix.lower() not in (".html", ".htm", ".eml", ".rtf"):
            return decode_text(head[: head.rfind(b" ") // 4 * 4] if file.size > len(head) else head).text
        is_picture = path.suffix.lower() in (".tif", ".tiff")
        return "" if is_picture or file.size > _LARGEST_PARSED else read_document(path).text[:_OPENING]
    except (OSError, LoccitError):
        return ""


def _first_pages(path: Path) -> str:
    """The text layer only: the full reader would lay out every page, and transcribe scans."""
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            pages = [
                pdf[number].get_textpage().get_text_range() for number in range(min(len(pdf), _OPENING_PAGES))
            ]
    except pypdfium2.PdfiumError:
        return ""
    return "\n".join(pages).replace("\r", "")[:_OPENING]
