"""Dated events, and whether two statements speak of the same one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from loccit._evidence.values.finder import Value
from loccit._pack.cues.mentions import PRICED, Key, keys_in
from loccit._pack.cues.papers import COMPANY_FORMS
from loccit._pack.cues.statements import Reading, Spot, Statement
from loccit._sources.document import Span
from loccit._store.markdown import one_line

_KINDS = {
    "start": r"start\w*|commenc\w+|beg[aiu]n\w*|effective|effect|force|\w+beginn|kraft|debut\w*|ingangs\w+"
    r"|aanvang\w*|inicio|comienza|vigor",
    "end": r"end(?:s|ed|ing|et|e)?|expir\w+|terminat\w+|lapses?|until|through|ceases?"
    r"|\w*ablauf|vertragsende|fin"
    r"|eind\w+|termin[ae]",
    "sign": r"sign(?:s|ed|ing|ature|e|ee)?|execut(?:ed|ion)|entered|concluded|unterzeichn\w+|getekend",
    "deliver": r"deliver(?:s|ed|y)?|(?:ge)?liefer\w+|livr\w+|(?:ge)?lever(?:d|ing|datum)|entrega\w*",
    "complete": r"complet\w+|finish\w*|fertig\w+|abgeschlossen",
    "close": r"clos(?:es?|ed|ing)",
    "due": r"due|payable|deadline|fallig\w*|zahlbar|echeance|verval\w+|venci?mi?ento|vence",
    "pay": r"pa(?:y|ys|id|yment)|settled|bezahlt|betaald|payee",
    "issue": r"dated|issued?|raised|(?:rechnungs|factuur)datum|ausgestellt|emise|emision|emissao|emitida",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items()))
# Words that say nothing about which event is meant.
_FILLERS = COMPANY_FORMS | frozenset(
    """a an the this that these those it its our your their his her we you they i he she of for to in on at
    by as with from under and or but is are was were be been being has have had will shall must should
    would do does did not no than later before about now then also still already hereby hereof herein
    hereunder thereof who there here date dates day datum take takes took taken place held hold
    occur occurs occurred happen happens happened scheduled schedule set planned plan fixed booked
    slated expected agreed agree agrees confirmed confirm confirms note noted please remember reminder
    means mean fall falls fell become becomes became come comes came go goes into made make conducted
    carried out performed due parties party both all according per records record shows show states
    stated says said listed lists given gives put puts remains remain continue continues run runs full
    formally officially finally duly agreement contract term invoice order number nr purchase unless
    otherwise latest der die das den dem des ein eine am zum vom im ist wird wurde sind findet fand
    statt erfolgt fur und auf rechnung vertrag le la les du de est sera aura lieu eu ete au pour et
    facture contrat het een van op wordt vindt plaats voor en factuur el los del es tendra lugar para y
    fecha factura o os da em data fatura look forward discussed mentioned advised informed understand
    believe ahead currently rescheduled
    """.split()  # noqa: SIM905
)
# With one of these on one side only, two events are different ones.
_TELLS_APART = re.compile(
    r"\w*\d\w*|[b-z]|i{2,3}|iv|first|second|third|fourth|fifth|one|two|three|next|last|final|previo|prior|origin"
    r"|renew|renewa|extend|extens|earlie|interi|draft|amendm|notice|may|can|could|if|phase|stage|which"
)
_LEAD_IN = re.compile(r".*(?:\b(?:that|dass|que|whereas|but|while)\b|[;,] (?:and )?(?=the |our |its ))", re.S)
_REPORTING_PERIOD = re.compile(r"(?:years?|quarters?|months?|periods?|weeks?) (?:ended|ending|to)$|\bsince$")
_NAME_AFTER = re.compile(r",?\s?\((?:the\s+|hereinafter\s+)*[\"“']([^\"”')]{3,40})[\"”']\)")
_DEADLINE = re.compile(r"\b(?:by|no later than|not later than|before|deadline|due|bis|spatestens)\b")
_PAST = re.compile(r"\b(?:was|were|took|been|had|did|met|wurde|fand|ete|werd|fue)\b")
_ARTICLES = ("the", "a", "an", "of", "our", "your", "its", "der", "die", "das", "le", "la", "de", "het", "el")
_PRONOUN = re.compile(r"its? ")
_VERB = re.compile(r" (?:is|was|has|shall|will|runs|lasts|comes|covers)\b|\.$")
_RANGE = re.compile(r",?\s(?:to|through|until|till|bis(?: zum)?|au|tot|al|[-–])\s")
_LONGEST_NAME = 9


@dataclass(frozen=True)
class Event:
    # An ISO date; or, for the length of a term, a count and a unit such as "24 month".
    value: str
    kinds: frozenset[str]
    words: frozenset[str]
    # Those of the words that name things: they follow an article, open the clause, or are capitalised.
    names: frozenset[str]
    key: Key | None
    # A deadline and the day on which something really happened may differ.
    mood: str
    label: str
    spot: Spot
    in_table: bool
    # The value as the source spells it.
    text: str


@cache
def stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ings?|ed|es|e|s)$", "", word)[:6]


def stems(folded: str) -> frozenset[str]:
    return frozenset(stem(word) for word in re.findall(r"[a-z\d]+", folded) if word not in _FILLERS)


def dates_in(statement: Statement) -> list[Value]:
    """Its dates, without those that only serve to compute a relative one."""
    dates: list[Value] = []
    for date in statement.of_kind("date"):
        if not dates or date.span.start >= dates[-1].span.end:
            dates.append(date)
    return dates


def is_day(date: Value) -> bool:
    return len(date.value or "") == 10


def events_in(reading: Reading, own: dict[int, Key]) -> Iterator[Event]:
    key = None
    for position, statement in enumerate(reading.statements):
        key = own.get(position, key)
        if dates := dates_in(statement):
            before = reading.statements[position - 1] if position else None
            yield from _events_of(reading, statement, dates, key, before)


def _events_of(
    reading: Reading, statement: Statement, dates: list[Value], own: Key | None, before: Statement | None
) -> list[Event]:
    keys, start = keys_in(reading, statement), statement.span.start
    subject: frozenset[str] = frozenset()
    if before and _PRONOUN.match(reading.folded, start):
        verb = _VERB.search(reading.folded, *before.span)
        subject = frozenset(
            _named_in(reading, before, Span(before.span.start, verb.start()))[1] if verb else ()
        )
        own = own or next(iter(keys_in(reading, before)), None)
    events: list[Event] = []
    for date, following in zip(dates, [*dates[1:], None], strict=False):
        end = following.span.start if following else statement.span.end
        if is_day(date):
            event = describe(reading, statement, date, Span(start, end), _key_for(date, keys) or own)
            if events and not event.in_table and _RANGE.fullmatch(reading.folded, start, date.span.start):
                first = events.pop()
                events.append(replace(first, kinds=frozenset({"start"}), words=first.words - {"last"}))
                event = replace(
                    events[-1], value=event.value, kinds=frozenset({"end"}), spot=event.spot, text=event.text
                )
            elif event.kinds and not event.words:
                # "The lease starts on … and ends on …"
                event = replace(event, words=events[0].words if events else subject)
            events.append(event)
        named = _NAME_AFTER.match(reading.folded, date.span.end)
        start = named.end() if named else date.span.end
    return events


def _key_for(date: Value, keys: list[Key]) -> Key | None:
    keys = [key for key in keys if key.type == "invoice"] or keys
    return next(
        (key for key in reversed(keys) if key.span.start < date.span.start), keys[0] if keys else None
    )


def describe(reading: Reading, statement: Statement, value: Value, room: Span, key: Key | None) -> Event:
    """The event that the words around `value`, within `room`, name."""
    folded, heading = reading.folded, statement.heading_at(value.span.start)
    clause = Span(max(room.start, value.span.start - 200), value.span.start)
    if heading:
        texts = [cell for cell in statement.cells if cell.end > cell.start and not reading.values_in(cell)]
        clause = next((cell for cell in texts if not folded[slice(*cell)].isdigit()), Span(0, 0))
    elif named := _NAME_AFTER.match(folded, value.span.end):
        clause = Span(*named.span(1))
    elif lead_in := _LEAD_IN.match(folded, *clause):
        clause = Span(lead_in.end(), clause.end)
    before = reading.words(*clause)
    kinds, words, names = _named_in(reading, statement, clause)
    if re.search(r"\bmade\b", before) and not kinds and len(words) < 3:
        kinds = {"sign"}
    if not (heading or kinds or words or key) and clause.start <= max(statement.span.start, clause.end - 12):
        # "On 3 March, the ovens were delivered."
        rest = re.compile(r"[, ]*(?:(?! (?:at|in) )[^,;]|(?<=\d),(?=\d)){0,90}").match(
            folded, value.span.end, room.end
        )
        clause = Span(*rest.span()) if rest else clause
        kinds, words, names = _named_in(reading, statement, clause)
    kinds |= {match.lastgroup or "" for word in heading.split() if (match := _KIND.fullmatch(word))}
    said = f"{reading.words(*clause)} {heading}"
    mood = "past" if _PAST.search(said) else ""
    if _DEADLINE.search(said):
        mood = "deadline"
    if "pay" in kinds and (mood == "deadline" or "due" in kinds):
        # A promise to pay by some day is not the due date.
        kinds = {"due"} if "due" in kinds or re.search(r"\b(?:must|shall)\b", said) else {"promise"}
    kinds = kinds - {"due"} or kinds
    if key and key.type in PRICED and not kinds:
        is_dated = re.fullmatch(
            r"\W*(?:of|from|vom|van|du|del?)\W*", folded[key.span.end : value.span.start][:20]
        )
        is_field = re.fullmatch(rf"\W*(?:(?:{key.type}|factuur|rechnung) )?dat(?:e|um)\W*", heading or before)
        kinds = {"issue"} if is_dated or is_field or value.role == "issued" else kinds
    if _REPORTING_PERIOD.search(before) or len(words) > _LONGEST_NAME:
        kinds, words = set(), set()
    label = f"{reading.text[slice(*clause)]} {heading}"
    label = re.sub(
        r"^[\W\d]*(?:and )?|(?:\W+(?:on|by|is|was|be|for|of|as|shall|will|am|le|op))*\W*$",
        "",
        one_line(label),
    )
    spot = reading.spot(statement.span, value.span)
    return Event(
        value.value or "",
        frozenset(kinds),
        frozenset(words),
        frozenset(names),
        key,
        mood,
        label,
        spot,
        bool(heading),
        value.text,
    )


def _named_in(reading: Reading, statement: Statement, clause: Span) -> tuple[set[str], set[str], set[str]]:
    kinds: set[str] = set()
    words: set[str] = set()
    names: set[str] = set()
    in_name = True
    skipped = [value.span for value in statement.values if value.kind in ("key", "duration")]
    for match in re.compile(r"(?<!')\b[a-z\d]+").finditer(reading.folded, *clause):
        word, at = match[0], match.start()
        is_enumerator = not (words or kinds) and re.match(
            r"[.)]", reading.folded[match.end() : match.end() + 1]
        )
        if is_enumerator or any(start <= at < end for start, end in skipped):
            continue
        if kind := _KIND.fullmatch(word):
            kinds.add(kind.lastgroup or "")
        elif word not in _FILLERS:
            words.add(stem(word))
            names |= {stem(word)} if in_name or reading.text[at].isupper() else set()
        else:
            in_name = word in _ARTICLES
    return kinds, words, names


def shared_words(one: Event, other: Event, known: frozenset[str] = frozenset()) -> int | None:
    """How many words two events have in common, if one's name fits inside the other's; otherwise None.

    `known` are words that go without saying in one of the two documents, such as its title and parties.
    """
    if one.key and other.key and one.key.id != other.key.id:
        return None
    same_key = bool(one.key and other.key)
    shared, differing = one.words & other.words, one.words ^ other.words
    if same_key and one.kinds and one.key and one.key.type in PRICED:
        return (
            2 + len(shared)
            if not any(_TELLS_APART.fullmatch(word) for word in differing - _numbers(differing))
            else None
        )
    if (one.key or other.key) and not same_key and not shared:
        return None
    is_inside = one.words <= other.words or other.words <= one.words
    known = known if is_inside or differing <= known else frozenset()
    extra = differing - known
    if any(map(_TELLS_APART.fullmatch, extra)):
        return None
    count = len(shared) + len(differing & known)
    if same_key and (shared or one.kinds):
        count += 2
    if not extra <= one.words and not extra <= other.words:
        is_reworded = (
            len(shared & one.names) >= 2 and len(extra) <= 3 and not extra & (one.names | other.names)
        )
        return count if is_reworded else None
    most_extra = count + 1 if count > 1 else count
    return count if len(extra) <= most_extra else None


def _numbers(words: frozenset[str]) -> set[str]:
    return {word for word in words if word.isdigit()}
