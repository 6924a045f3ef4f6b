"""People, providers and places: runs of capitalised words, judged by what stands around them."""

import re
from collections.abc import Iterator

from loccit._evidence.language import shape_of
from loccit._evidence.redaction.patterns import Identifier
from loccit._evidence.redaction.words import (
    CITIES,
    CLINICAL_WORDS,
    DEPARTMENTS,
    EPONYM_NOUNS,
    GIVEN_NAMES,
    ORDINARY_WORDS,
    STATES,
)

TITLES = {"mr", "mrs", "ms", "mx", "miss", "herr", "frau", "mme", "sra"}
PROVIDER_TITLES = {"dr", "drs", "doctor", "prof", "professor", "nurse"}
PARTICLES = {
    "van",
    "von",
    "der",
    "den",
    "de",
    "del",
    "della",
    "da",
    "di",
    "du",
    "la",
    "le",
    "bin",
    "al",
    "el",
}
_FACILITY_WORDS = {
    *("hospital", "hosp", "clinic", "center", "centre", "ctr", "infirmary", "hospice", "institute", "med"),
    *("medical", "health", "healthcare", "memorial", "general", "gen", "university", "pharmacy", "regional"),
    *("methodist", "presbyterian", "baptist", "nursing", "rehabilitation", "associates", "klinik", "va"),
}

_WORD = re.compile(
    r"(?<![A-Za-z\d])(?:(?:St|Mt|Ft|Dr|DR|Drs|Mr|Mrs|Ms|Mx|Prof|Jr|Sr|Med|Gen|Univ|[A-Z])\.|"
    r"[A-Z][A-Za-z]*(?:['-][A-Za-z]+)*(?:(?<=s)'(?= [A-Z]))?(?![A-Za-z\d]))"
)
_JOINT = re.compile(rf" {{1,2}}|_| (?:(?:{'|'.join(PARTICLES)}) ){{1,2}}|")
_FACILITY_JOINT = re.compile(r" (?:of|and|&|for)(?: the)? ")
_FIELD = r"[*_\"]{0,2}(?: ?[:=|\t]|\s-)[\s*_\"|]{0,9}$"
_PROVIDER_CUE = re.compile(
    r"\b(?:provider|physician|attending|surgeon|doctor|pcp|clinician|nurse|therapist|consultant|author|cc"
    rf"|facility|hospital|clinic|signed)(?: name)?{_FIELD}"
    r"|\b(?:seen|signed|referred|dictated|reviewed|examined|prescribed|attended) by:? $"
)
_RELATIVE = r"wife|husband|spouse|partner|son|daughter|mother|father|sister|brother|caregiver|guardian|friend"
_NAME_FIELD = re.compile(
    r"(?:\b(?:(?<!drug )(?<!test )(?<!file )(?<!brand )(?<!medication )name|patient|pt|surname|contact|client"
    rf"|user|next of kin|subscriber|insured|{_RELATIVE})|[_t]name){_FIELD}"
)
_NAME_CUE = re.compile(
    rf"\b(?:named|name is|name's|known as|call me|dear|sincerely,|regards,|(?:{_RELATIVE}),?)\s{{1,3}}$"
)
_WEAK_NAME_CUE = re.compile(
    r"\b(?:patient|pt|male|female|man|woman|boy|girl|child|gentleman|lady|old|yo|y/o|i am|i'm|hi|hello|re:)"
    r"(?:, | \(| )$"
)
_CREDENTIAL = re.compile(r",? (?:M\.?D|D\.O|RN|NP|PA-C|PhD|PharmD|DDS|FNP|APRN|LCSW)\b")
_PERSON_FOLLOWS = re.compile(
    r",? \(?(?:(?:is |was )?an? \d+[ -]?y|\d+[ -]?y(?:ear|r|/?o)|aged? \d|dob\b|mrn\b|born\b|presented\b"
    r"|presents\b|was (?:seen|admitted|born|discharged)|denies\b|complains\b|said\b|says\b|lives\b)"
)
_AT = re.compile(r"(?:\b(?:at|visited|attends)|@) (?:(?:the|our) )?$")
_PLACE_CUE = re.compile(
    r"(?:\b(?:liv|resid|born|based|located|moved|moving|relocat|travel|seen|treated|admit|admission|transfer"
    r"|referr|discharg|diagnosed|present|hospitali|evaluated|attended|came|originally|home|went|visit|clinic"
    r"|hospital|center|office|facility|patient|male|female|man|woman|old)[a-z]*,? (?:in|to|from|near)"
    rf"|\b(?:resident|native|city|town) of) (?:(?:the|our) )?$|\b(?:city|town|county|location){_FIELD}"
)
_AFTER_IDENTIFIER = re.compile(r",? (?:in|from|of|near) (?:the )?")
_SITE = re.compile(
    r" (?:(?:medical|health|downtown|med) )?(?:clinic|hospital|facility|office|branch|center|campus|area)\b"
)
_STATE = re.compile(rf", (?:{'|'.join(sorted(STATES))})\b")
_TOWN_OF_SITE = re.compile(r"(?: in|,(?= [A-Z]{2}[ .,])) (?!DOB)([A-Z][A-Za-z]+)\b(?![:.-]\w|:)")
_PRACTICE = re.compile(
    r"\b(?!(?i:the|to|in|of|and|with|by)\b)[A-Z][A-Za-z']{1,40} (?=[A-Z])"
    r"(?i:family (?:medicine|practice)|urgent care|care home|senior living)\b"
)
_VOCABULARY_ENDING = re.compile(
    r"(?:itis|[oa]sis|[ei][am]ia|oma|pathy|[oa]l[og]{2}y|tomy|opy|apy|phy|[ts]ions?|ments?|ness|ity|ures?|ives?"
    r"|[ae]nc[ey]|ings?|ical|[nrit]ial|nal|ral|tal|[ntgrm]ic|iac|ular|[nt]ary|[st]ory|oid|ous|ated|ders?|ors"
    r"|ines?|ide|ate|[ai]ble|mab|pril|olol|statin|tus|ium|ces|ies|ts|ms)$"
)
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}(?:[A-Z][a-z]+)?\b")
_SMALL_WORD = re.compile(r"\b[a-z]+\b")
_FIGURE = re.compile(r":? \d")
_NO_NAME_BEFORE = re.compile(r"(?:\b(?:the|an?|this|its|on|taking|takes|\d)|[#*`\[/]) ?$")
_VERB_FOLLOWS = re.compile(r"(?:'s|,)? (?:is|was|has|had|who|will|takes|came|[a-z]+ed)\b")
_NEXT_WORD = re.compile(r"(?:'s|')? (?:(?:risk|heart|staging) )?([a-z]+)")
_GIVEN_AFTER_COMMA = re.compile(r", [A-Z][A-Za-z'-]+(?: [A-Z](?:[a-z]+\b|\b\.?))?(?![\w:])")
_NAME_PART = re.compile(r"[A-Za-z]{3,}")
_CAPITALISED_WORD = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+")
_INITIAL = re.compile(r"[A-Z]\.")
_NAME_JOINT = re.compile("['-]")
_SURNAME_BEFORE = re.compile(r"\b[A-Z][A-Za-z'-]+, $")
_MID_SENTENCE = re.compile("[a-z][a-z,] ")
_LOWER_CASE_NEXT = re.compile(" [a-z]")
_CAPITAL_NEXT = re.compile(" [A-Z]")
# States whose codes are also a condition, a scan, a room or a credential.
_ALSO_CLINICAL = ("MS", "MI", "MD", "CT", "OR", "ID", "PA")
_LONGEST_RUN = 12
# How many characters before a name each kind of evidence may begin.
_CUE_REACH, _SURNAME_REACH, _NEIGHBOUR_REACH = 40, 30, 12


def named_identifiers(shape: str) -> Iterator[Identifier]:
    lower = shape.lower()
    previous: Identifier | None = None
    parts: dict[str, str] = {}
    yield from (Identifier(*match.span(), "provider") for match in _PRACTICE.finditer(shape))
    for words in _runs(shape):
        found = _person(shape, lower, words) or _place(shape, lower, words, previous)
        if not found and _is_unlisted_name(lower, words):
            found = Identifier(words[0].start(), words[-1].end(), "name")
            found = found._replace(type="place") if lower.endswith(" in ", 0, found.start) else found
        if found:
            previous = found
            yield found
            if found.type == "name" or _plain(words[0]) in PROVIDER_TITLES:
                names = _NAME_PART.findall(shape[found.start : found.end])
                parts |= {name.lower(): found.type for name in names if not _is_title(name.lower())}
    # Whoever was named once is found again by any part of the name.
    for match in _CAPITALISED_WORD.finditer(shape if parts else ""):
        word = match[0].lower()
        if word in parts and word not in _FACILITY_WORDS and not _is_eponym(lower, match.end()):
            yield Identifier(*match.span(), parts[word])


def _runs(shape: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(shape):
        gap = shape[run[-1].end() : word.start()] if run else ""
        joins = bool(run) and len(run) < _LONGEST_RUN and _joins(run, gap, word)
        is_initial = len(word[0]) == 1 and joins and not _LOWER_CASE_NEXT.match(shape, word.end())
        follows_title = joins and _is_title(_plain(run[-1])) and _plain(word) != "patient"
        is_ordinary = _is_ordinary(word) and not (is_initial or follows_title)
        if run and (is_ordinary or not joins):
            yield run
            run = []
        if not is_ordinary:
            run.append(word)
    if run:
        yield run


def _is_ordinary(word: re.Match[str]) -> bool:
    plain = _plain(word)
    if plain in ("april", "june"):  # As dates, they have a rule of their own.
        return not _CAPITAL_NEXT.match(word.string, word.end())
    if plain == "care" and word.string.endswith("Health ", 0, word.start()):
        return False
    return plain.split("-")[0] in ORDINARY_WORDS and not _INITIAL.fullmatch(word[0])


def _joins(run: list[re.Match[str]], gap: str, word: re.Match[str]) -> bool:
    if _JOINT.fullmatch(gap) or gap == " & ":
        return not _is_title(_plain(word)) or _is_title(_plain(run[-1]))
    is_facility = _plain(run[-1]) in _FACILITY_WORDS and "and" not in gap
    return bool(_FACILITY_JOINT.fullmatch(gap)) and (is_facility or word[0].endswith("en's"))


def _plain(word: re.Match[str]) -> str:
    return word[0].lower().removesuffix("'s").rstrip(".'")


def _is_title(word: str) -> bool:
    return word in TITLES or word in PROVIDER_TITLES


def _is_eponym(lower: str, end: int) -> bool:
    following = _NEXT_WORD.match(lower, end)
    return bool(following and following[1] in EPONYM_NOUNS)


def _cued(cue: re.Pattern[str], lower: str, start: int) -> bool:
    return bool(cue.search(lower, max(0, start - _CUE_REACH), start))


def _person(shape: str, lower: str, words: list[re.Match[str]]) -> Identifier | None:
    start, end = words[0].start(), words[-1].end()
    first = _plain(words[0])
    if _is_title(first) and len(words) > 1 and words[0][0] not in ("MS", "MR"):
        return Identifier(start, end, "name" if first in TITLES else "provider")
    is_provider = _cued(_PROVIDER_CUE, lower, start) and first not in DEPARTMENTS
    if is_provider or _cued(_NAME_FIELD, lower, start):
        rest = _GIVEN_AFTER_COMMA.match(shape, end) if len(words) == 1 else None  # "Lee, Ann"
        return Identifier(start, rest.end() if rest else end, "provider" if is_provider else "name")
    if any(_plain(word) in EPONYM_NOUNS or _plain(word) in _FACILITY_WORDS for word in words):
        return None
    if len(words) > 1 and any(_CREDENTIAL.match(shape, word.end()) for word in words[-2:]):
        return Identifier(start, end, "provider")
    if first in ("st", "mt", "mount", "saint", "san") or (_is_eponym(lower, end) and len(words) == 1):
        return None
    if _cued(_NAME_CUE, lower, start) or _looks_like_name(lower, words):
        return Identifier(start, end, "name")
    given = next((word for word in words if _NAME_JOINT.split(word[0].title())[0] in GIVEN_NAMES), None)
    if not given or (given[0].isupper() and len(words) == 1):
        return None
    surname = (
        _SURNAME_BEFORE.search(shape[max(0, start - _SURNAME_REACH) : start]) if len(words) == 1 else None
    )
    is_surname = surname and surname[0][:-2].lower() not in ORDINARY_WORDS and not surname[0].isupper()
    return Identifier(start - len(surname[0]) if surname and is_surname else start, end, "name")


def _looks_like_name(lower: str, words: list[re.Match[str]]) -> bool:
    start, end = words[0].start(), words[-1].end()
    if len(words) not in (2, 3, 4) or all(word[0].isupper() and len(word[0]) > 2 for word in words):
        return False
    if len(words) == 3 and _INITIAL.fullmatch(words[1][0]) and not words[0][0].isupper():
        return True
    if _is_eponym(lower, end):
        return False
    has_initial = _INITIAL.fullmatch(words[-1][0]) and lower[end : end + 1] in (",", ")", "'")
    return bool(has_initial or _cued(_WEAK_NAME_CUE, lower, start) or _PERSON_FOLLOWS.match(lower, end))


def _is_unlisted_name(lower: str, words: list[re.Match[str]]) -> bool:
    """Two or three capitalised words inside a sentence, or as its subject, that look like no vocabulary."""
    start, end = words[0].start(), words[-1].end()
    names = [_plain(word) for word in words if len(_plain(word)) > 1]
    if len(names) not in (2, 3) or _is_eponym(lower, end) or _cued(_NO_NAME_BEFORE, lower, start):
        return False
    if any(word[0].isupper() and len(_plain(word)) > 1 for word in words):
        return False
    lists = (CLINICAL_WORDS, EPONYM_NOUNS, DEPARTMENTS, _FACILITY_WORDS)
    if any(_VOCABULARY_ENDING.search(name) or any(name in known for known in lists) for name in names):
        return False
    in_sentence = _MID_SENTENCE.fullmatch(words[0].string[max(0, start - 3) : start])
    return bool(in_sentence or _VERB_FOLLOWS.match(lower, end))


def lone_names(text: str) -> set[str]:
    """Capitalised words with no cue that may be names. Some are brands, so `redact` leaves them alone."""
    shape = shape_of(text)
    lower = shape.lower()
    lists = (
        ORDINARY_WORDS,
        CLINICAL_WORDS,
        EPONYM_NOUNS,
        DEPARTMENTS,
        _FACILITY_WORDS,
        TITLES,
        PROVIDER_TITLES,
    )
    in_lower_case, found = set(_SMALL_WORD.findall(shape)), set()
    for word in _CAPITALISED.finditer(shape):
        name, (start, end) = word[0].lower(), word.span()
        if name in in_lower_case or any(name in known for known in lists) or _VOCABULARY_ENDING.search(name):
            continue
        in_sentence = _MID_SENTENCE.fullmatch(shape[max(0, start - 3) : start])
        is_thing = _is_eponym(lower, end) or _cued(_NO_NAME_BEFORE, lower, start) or _FIGURE.match(shape, end)
        if not is_thing and (in_sentence or _VERB_FOLLOWS.match(lower, end)):
            found.add(text[start:end])
    return found


def _place(
    shape: str, lower: str, words: list[re.Match[str]], previous: Identifier | None
) -> Identifier | None:
    start, end = words[0].start(), words[-1].end()
    names = [_plain(word) for word in words]
    if EPONYM_NOUNS.intersection(names) - {"college"} or set(names) <= DEPARTMENTS | {"hospital", "clinic"}:
        return None
    site, state = _SITE.match(lower, end), _STATE.match(shape, end)
    is_cued = _cued(_AT, lower, start) or _cued(_PLACE_CUE, lower, start)
    if _is_facility(names) or (site and (is_cued or not words[0][0].isupper())):
        town = _TOWN_OF_SITE.match(shape, site.end() if site else end)
        last = town if town and town[1].lower() not in ORDINARY_WORDS else site
        return Identifier(start, last.end() if last else end, "provider")
    if _is_eponym(lower, end) or _is_a_condition(names):
        return None
    gap = shape[previous.end : start] if previous and start - previous.end < _NEIGHBOUR_REACH else ""
    follows = _AFTER_IDENTIFIER.fullmatch(gap) or (gap == ", " and previous and previous.type != "name")
    is_acronym = shape[start:end].isupper()
    is_known = any(" ".join(word[0] for word in words[:count]) in CITIES for count in (1, 2, 3))
    is_known = is_known or (len(names) > 1 and (names[0] in ("st", "mt", "mount") or names[-1] == "county"))
    has_state = state and not is_acronym and (state[0][2:] not in _ALSO_CLINICAL)
    if is_known or has_state or (follows and not is_acronym) or is_cued:
        return Identifier(start, state.end() if state else end, "place")
    return None


def _is_a_condition(names: list[str]) -> bool:
    """Clinics are named after what they treat: "attends Heart Failure", "referred to Wound Care"."""
    others = [name for name in names if name not in CLINICAL_WORDS]
    return len(others) < len(names) and all(_VOCABULARY_ENDING.search(name) for name in others)


def _is_facility(names: list[str]) -> bool:
    if len(names) < 2 or not _FACILITY_WORDS.intersection(part for name in names for part in name.split("-")):
        return False
    is_named = any(name not in _FACILITY_WORDS and name not in DEPARTMENTS for name in names)
    # "Medical Necessity" opens with the word; "Lakeside Medical" and "University of Utah" name a place.
    opens = names[0] in ("medical", "med", "general", "health", "nursing", "hospital", "clinic")
    return (is_named and not opens) or names[-1] in ("hospital", "infirmary")
