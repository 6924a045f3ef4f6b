"""Identifiers with a shape or a label of their own: numbers, addresses, dates and table columns."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from loccit._evidence.redaction.words import STATES
from loccit._evidence.values.dates import MONTHS, find_dates
from loccit._evidence.values.numerals import spelled_numbers

_YEAR = re.compile(r"(?:19|20)\d\d")
_SURELY_A_LABEL = re.compile("[:#]|mrn")
_NO_COLUMN_TITLE = re.compile(r"\d\d|\0|:|[.?]$(?<!no\.)(?<!b\.)")
_CELL_CONTENT = re.compile(r"(?s)[\w(+#](?:.*[\w).])?")
_NINETY_OR_OVER = re.compile(r"9\d\b|1[012]\d\b")
_FIVE_DIGITS = re.compile(r"\d{5}")
_BIRTH_CUE_REACH = 30
_IMPOSSIBLE_AGE = 130
_LONGEST_COLUMN_TITLE = 40


class Identifier(NamedTuple):
    start: int
    end: int
    type: str
    kept: str = ""
    """What may stay: a date's year, a ZIP code's first digits, or `90+`."""


_OLDEST_PLAIN_AGE = 89
_BIRTH = r"d\.?o\.?b\.?|date of birth|birth ?date|birthday|born|geb(?:oren|urtsdatum|\.)"
_LABELS = {
    "ssn": r"ssn|ss ?#|social security|national insurance",
    "mrn": r"mrn|mr ?#|emr|ehr|med(?:ical|\.)? ?rec(?:ord|\.)?s?|record|chart|nhs|(?:patient|pt)\.?[ _]?"
    r"(?:id|no|number|#)|hospital (?:no|number)",
    "phone": r"(?:tele)?phone|tel|fax|mobile|pager|cell(?= ?(?::|#|no|number|phone))",
    "license": r"licen[cs]e|certificate|dea|npi|passport|plate|vin",
    "biometric": r"biometric|fingerprint|voiceprint|(?:retinal?|iris) scan",
    "account": r"account|acct|insurance|insur|ins|policy|member(?:ship)?|subscriber|beneficiary|medicare"
    r"|medicaid|plan|hicn|mbi|hmo|card|iban|claim|invoice|group(?= ?(?:#|no|number|id))",
    "id": r"id|identifier|serial|accession|specimen|encounter|case(?= ?(?:#|no|number|id))|ref(?:erence)?",
}
_FILLER = r"(?:[ \t.:#=*_|\"'(\\-]|\b(?:number|num|nr|no|id|code|is|was|of|plan|policy)\b){0,14}(?:\r?\n)?"
_UNIT_FOLLOWS = r"(?![\w%]|[.,]\d| ?(?:mg|mcg|ml|iu|units?|cells|copies|cfu|kcal|steps|patients)\b)"
_CODE = rf"(?P<hit>#?(?=[a-z/-]{{0,12}}\d)[a-z\d]+(?:[-/.][a-z\d]+| \d{{3,}}){{0,8}}){_UNIT_FOLLOWS}"
_LABELLED = re.compile(
    "(?<![a-z])(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())
    + rf")(?![a-z]){_FILLER}{_CODE}"
)
_NO_CODE = re.compile(
    r"\D*\d{1,2}\D*|\d{1,3}|\d+[/.]\d{1,2}|\d{2,3}/\d{2,3}|\d+(?:mg|mcg|ml)|\d{1,3}-[a-z]{3,}.*"
)
_STREET = (
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Way|Place|Pl|Terrace|Circle"
    r"|Parkway|Pkwy|Highway|Hwy|Square|Trail|Close|Crescent|Row|Loop|Alley|Plaza)"
)
_STREET_IN_CAPITALS = "STREET|AVENUE|AVE|ROAD|RD|BOULEVARD|BLVD|LANE|DRIVE|(?<=[A-Z]{3} )ST"
_FLAT = r"(?i:apt|apartment|suite|ste|flat)\.? ?#?\d+[A-Za-z]?"
_STATE = "|".join(sorted(STATES))
_TOWN = r"(?:,\s{1,3}(?!(?:MRN|DOB|SSN|Phone|Tel)\b)[A-Z][A-Za-z]+(?: [A-Z][a-z]+){0,2}(?![\w:])){0,2}"
_PHOTO = r"(?:photo(?:graph)?|headshot|portrait|selfie|face)"

# Each is matched against the text's shape, or its lower case where it has no capitals. `hit` narrows it.
_IN_LOWER_CASE = [
    ("email", r"(?<![\w.+-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+"),
    ("url", r"\b(?:https?://|ftp://|www\.)[^\s<>\"\0]*[^\s<>\"\0.,;:!?)\]']"),
    ("url", r"(?<![\w.-])(?:[\w-]{1,63}\.){1,4}(?:com|org|net|edu|gov)\b(?:/[^\s<>\"\0)]*[\w/])?"),
    ("ip", r"(?<![\d.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?!\.?\d)"),
    (
        "ip",
        r"(?<![\w:])(?:(?:[\da-f]{1,4}:){5,7}|(?:[\da-f]{1,4}:){1,6}:(?:[\da-f]{1,4}:){0,5})[\da-f]{1,4}\b",
    ),
    ("ssn", r"(?<![\d-])\d{3}([- ])\d\d\1\d{4}(?![\d-])"),
    (
        "phone",
        r"(?<![\w.])(?:\+?1[-. ]?)?(?:\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}(?: ?(?:x|ext\.?) ?\d+)?\b",
    ),
    ("phone", r"(?<![\w.+])(?:\+\d|\(?0\d)(?:[-. ]?[()]?[ ]?\d){7,13}\b"),
    (
        "phone",
        rf"\b(?:phone|telephone|tel|fax|mobile|cell|call|contact){_FILLER}"
        r"(?P<hit>[+(]?\d(?:[-. ()]{0,2}\d){6,14})",
    ),
    ("account", r"\b[a-z]{2}\d\d ?[a-z\d]{4}(?: ?\d{4}){2}(?: ?[a-z\d]{0,3}\d){0,5}\b"),
    ("account", r"(?<![\w.])\d{4}(?:[ -]?\d{4}){2}[ -]?\d{1,7}\b"),
    (
        "photo",
        rf"\b{_PHOTO}\b[^\n\0]{{0,30}}?(?P<hit>(?<![\w/.-])[\w/.-]{{1,200}}\.(?:jpe?g|png|heic|tiff?))\b",
    ),
    ("photo", rf"(?<![\w/.-])[\w/.-]{{0,80}}{_PHOTO}[\w.-]{{0,80}}\.(?:jpe?g|png|heic|tiff?)\b"),
    ("zip", rf"\b(?:zip|post(?:al)? ?code)(?: code)?{_FILLER}(?P<hit>\d{{4}}(?:-\d{{3}}| ?[a-z]{{2}}$)?)\b"),
    (
        "name",
        r"\b(?:patient|first|last|full|given|family)[ _]?name\W? ?[:=] ?[\"']"
        r"(?P<hit>[^\"\n\0]{1,80}?)[\"']\B",
    ),
    ("address", r"\bp\.? ?o\.? box \d+"),
    (
        "address",
        r"(?m)(?<!mail )(?<!ip )(?<!web )\baddress[*\"]{0,2}:[*\" \t]{0,9}(?P<hit>\w[^\n\r\0;|\"]*\w)",
    ),
    ("dob", rf"\b(?:{_BIRTH}|year of birth)[\s:*]{{1,4}}(?:in )?(?P<hit>(?:19|20)\d\d)\b(?![-/.]\d)"),
]
_IN_SHAPE = [
    (
        "address",
        rf"\b\d{{1,6}}[A-Za-z]? (?:(?:[A-Z][\w']*\.?|\d+(?:st|nd|rd|th)) ){{1,4}}"
        rf"(?:{_STREET}|{_STREET_IN_CAPITALS})\b"
        rf"(?!\. [A-Z][a-z])(?:\.?,? {_FLAT})?(?:\.?(?=,){_TOWN})?",
    ),
    ("address", rf"\b(?:\d{{1,6}} )?(?:[A-Z][a-z]+ ){{1,2}}(?:Street|Avenue|Road|Boulevard|Ave)\b{_TOWN}"),
    ("address", r"\b\d{1,6} [A-Z][a-z]+ (?:St|Rd|Blvd|Ln)\b"),
    (
        "address",
        r"\b[A-Z][a-z-]{2,40}(?:strasse|stra.e|str\.|weg|platz|gasse|straat|laan|gatan|vej) \d+[a-z]?",
    ),
    (
        "address",
        r"\b(?:\d+,? )?(?:[Rr]ue|Calle|Avenida|Rua|Via) (?:d[aeou]s? |la )*"
        r"[A-Z][\w-]+(?: [A-Z]\w+)*,? ?\d*\b",
    ),
    ("address", rf"\b{_FLAT}\b"),
    ("address", r"\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b"),
    (
        "id",
        r"(?<![\w-])#?(?:[A-Z]{1,6}-?\d{5,}|[A-Z]{2,6}-\d{3,4}-\d{3,})(?:-?[A-Z\d]){0,20}" + _UNIT_FOLLOWS,
    ),
    (
        "id",
        rf"(?<![^\W_])(?<![.,$])(?:#\d{{5,}}|\d{{7,}}(?<!0000)|\d{{3,}}(?:-\d{{3,}}){{2,}})"
        rf"(?:(?=_)|{_UNIT_FOLLOWS})",
    ),
]
_COMPILED = [
    [(name, re.compile(pattern)) for name, pattern in rules] for rules in (_IN_LOWER_CASE, _IN_SHAPE)
]
_ZIP = re.compile(
    rf"(?:(?i:\b(?:zip|post(?:al)?) ?(?:code)?{_FILLER})"
    rf"|(?:(?<=[a-z\0]), ?|(?<=[a-z\0] )(?!ID))(?:{_STATE}),? )"
    r"(?P<hit>\d{5}(?:-\d{3,4})?)\b"
)
_AGE = re.compile(
    r"\b(?P<before>\d{2,3})(?:\.\d)?(?=[ -]?(?:y(?:ea)?rs?\.?[ -](?:old|of age)|y/?o[mf]?\b|y\.o\b"
    r"|[mf]\b(?<=\d.) (?:with|w/|pres)))"
    r"|\b(?:aged?|turn(?:ed|s|ing))(?:[\s:=*\"]|of|is){1,6}(?P<after>\d{2,3})\b(?!%)"
    r"|\b(?:patient|pt|s?he|who) (?:is|was) (?:now )?(?P<is>\d{2,3})(?=[,;]|\.\D|\.?$| and\b| years)"
)
_AGE_IN_WORDS = re.compile(r"\b(?:ninety|(?:one[ -])?hundred)(?:[ -][a-z]+){0,2}?(?=[ -]years?[ -]old)")
_BIRTH_BEFORE = re.compile(rf"\b(?:{_BIRTH})(?:[\s:*=|\"()-]|on|is|was|in|am){{0,9}}$")
_PART_DATE = re.compile(
    r"\b(?:on|since|until|dated?|dos|from|in|seen|admitted|discharged):? "
    r"(?P<hit>(?:0?[1-9]|1[0-2])/(?:(?P<year>(?:19|20)\d\d)|\d\d))\b(?!/| (?:of|pain|patients))"
    r"|\b(?:in|last|next|this|since|early|late|mid|until)[ -](?P<month>[a-z]{3,9})\b"
)
_TIME = re.compile(r"(?:t|,? | at )\d\d?:\d\d(?::\d\d)?(?:z| ?[ap]m\b)?")
_GLUED_DATE = re.compile(r"(?:(?<=[a-z_-])|(?<=\bdob)|\b)(?P<year>(?:19|20)\d\d)([-_.])[01]\d\2[0-3]\d(?!\d)")
# A quoted cell may hold line breaks.
_RECORD = re.compile(r'(?:(?<![^,;\t\r\n])"[^"]{0,2000}"(?![^,;\t\r\n])|[^\r\n])+')
_MOST_ROW_LINES = 12
_CAPITALISED = re.compile(r"[A-Z][A-Za-z'-]*(?:,? [A-Z][A-Za-z'-]*){0,3}")
_COLUMNS = {
    "name": r"(?:(?:patient|full|first|last|given|family|middle|member|contact) ?)?name|surname|patient",
    "provider": r"(?:provider|physician|doctor|attending|clinician|facility|hospital|clinic)(?: name)?",
    "dob": _BIRTH,
    "address": r"(?:street|home) address|address|street",
    "place": r"city|town|county",
    "zip": r"(?:zip|postal) ?(?:code)?",
    "age": r"age",
} | {
    name: rf"(?:{words})(?: ?(?:number|no\.?|id|#))?" for name, words in _LABELS.items() if name != "account"
}
_COLUMNS["account"] = rf"(?:{_LABELS['account']}) ?(?:number|no\.?|id|#)|account|iban"


def patterned_identifiers(shape: str) -> Iterator[Identifier]:
    """Where two overlap, the one given first decides the type."""
    lower = shape.lower()
    yield from _dates(shape, lower)
    yield from _ages(lower)
    for match in _ZIP.finditer(shape):
        yield Identifier(*match.span("hit"), "zip", match["hit"][:3])
    for match in _LABELLED.finditer(lower):
        name = next(name for name in _LABELS if match[name])
        is_year = _YEAR.fullmatch(match["hit"]) and not _SURELY_A_LABEL.search(match[0])
        if not (is_year or _NO_CODE.fullmatch(match["hit"])):
            yield Identifier(*match.span("hit"), name)
    for text, rules in zip((lower, shape), _COMPILED, strict=True):
        for name, pattern in rules:
            for match in pattern.finditer(text):
                yield Identifier(*match.span("hit" if "hit" in pattern.groupindex else 0), name)


def _dates(shape: str, lower: str) -> Iterator[Identifier]:
    found = [
        (date.start, date.end, next(iter(date.readings.values())).year) for date in find_dates(shape, lower)
    ]
    found += [(*match.span(), int(match["year"])) for match in _GLUED_DATE.finditer(lower)]
    for match in _PART_DATE.finditer(lower):
        if match["hit"]:
            found.append((*match.span("hit"), int(match["year"] or 0)))
        elif match["month"] in MONTHS and shape[match.start("month")].isupper():
            found.append((*match.span("month"), None))
    for start, day_end, year in found:
        time = _TIME.match(lower, day_end)
        end = time.end() if time else day_end
        if _BIRTH_BEFORE.search(lower, max(0, start - _BIRTH_CUE_REACH), start):
            yield Identifier(start, end, "dob")
        else:
            yield Identifier(start, end, "date", str(year or ""))


def _ages(lower: str) -> Iterator[Identifier]:
    for match in _AGE.finditer(lower):
        group = match.lastgroup or 0
        if _OLDEST_PLAIN_AGE < int(match[group]) < _IMPOSSIBLE_AGE:
            yield Identifier(match.start(group), match.end(), "age", "90+")
    for match in _AGE_IN_WORDS.finditer(lower):
        if any(number > _OLDEST_PLAIN_AGE for _, _, number in spelled_numbers(lower, "en", *match.span())):
            yield Identifier(*match.span(), "age", "90+")


def in_columns(shape: str) -> Iterator[Identifier]:
    """The cells under a heading such as MRN, in a table with commas, semicolons, tabs or bars."""
    types: list[str | None] = []
    separator = ","
    lines, taken = [line.span() for line in _RECORD.finditer(shape)], 0
    for at, (first, last) in enumerate(lines):
        if first < taken:
            continue
        row = _broken_row(shape, lines[at : at + _MOST_ROW_LINES], len(types)) if separator == "|" else None
        offset, taken = row or (first, last)
        line = shape[offset:taken]
        cells = _cells(line, separator) if types else []
        # Prose holds commas and semicolons too, so with those only the heading's own width makes a row.
        slack = len(types) if separator in "\t|" else 0
        if len(cells) > 1 and abs(len(cells) - len(types)) <= slack:
            for (start, end), name in zip(cells, types, strict=False):
                if name and (found := _cell(line[start:end], offset + start, name)):
                    yield found
        elif line.strip(",;\t| "):
            separator = max("\t|;,", key=line.count)
            types = _column_types(line, separator) if separator in line else []


def _broken_row(shape: str, lines: list[tuple[int, int]], width: int) -> tuple[int, int] | None:
    """The next whole row as the CSV reader gives it: with bars, and no quotes around a line break."""
    start = lines[0][0]
    for first, last in lines:
        # Lines without a bar end the row before, unless they look like a name that begins this one.
        if first == start and "|" not in shape[first:last] and not _CAPITALISED.fullmatch(shape, first, last):
            start = last + 1
        elif (bars := shape.count("|", start, last)) >= width - 1:
            is_whole = bars == width - 1 and "\n\n" not in shape[max(lines[0][0] - 2, 0) : last]
            return (start, last) if is_whole else None
    return None


def _cells(line: str, separator: str) -> list[tuple[int, int]]:
    cell = rf'(?:^|(?<=[{separator}]))(?: *"(?:[^"]|"")*"|[^{separator}]*)'
    return [match.span() for match in re.finditer(cell, line)]


def _column_types(line: str, separator: str) -> list[str | None]:
    titles = [
        line[start:end].replace("_", " ").strip('"* ').lower() for start, end in _cells(line, separator)
    ]
    if any(len(title) > _LONGEST_COLUMN_TITLE or _NO_COLUMN_TITLE.search(title) for title in titles):
        return []
    types = [next((name for name in _COLUMNS if re.fullmatch(_COLUMNS[name], t)), None) for t in titles]
    # "Name, Dose, Route" lists drugs, and "| Patient | Ann Lee |" is a field with its value.
    is_table = len(set(types) - {None}) > 1 or (len([*filter(None, titles)]) > 2 and "name" not in titles)
    return types if is_table and any(types) else []


def _cell(cell: str, start: int, name: str) -> Identifier | None:
    content = _CELL_CONTENT.search(cell)
    if not content or (name == "age" and not _NINETY_OR_OVER.match(content[0])):
        return None
    kept = ""
    if name == "age":
        kept = "90+"
    elif name == "zip" and _FIVE_DIGITS.match(content[0]):
        kept = content[0][:3]
    return Identifier(start + content.start(), start + content.end(), name, kept)
