"""What a document says about invoices, orders and other numbered things."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, NamedTuple

from loccit._evidence.values.keys import key_type
from loccit._pack.cues.figures import SUBTOTAL, TAX, TOTAL, Figure, figures_in
from loccit._pack.cues.papers import Paper
from loccit._pack.cues.statements import Reading, Spot, Statement
from loccit._sources.document import Span

# Each of these has one amount. A contract or a case has many, which only their labels tell apart.
PRICED = ("invoice", "order")
_PART = re.compile(
    r"\b(?:part(?:ial|ly)?|towards?|on account|deposit|instal+ments?|balance|remain\w*|credit(?:ed)?|discount"
    r"|refund\w*|interest|late fee|penalty|surcharge|of which|only|short|less|first"
    r"|advance|difference|includ\w+"
    r"|(?:over|under)pa\w+|withh\w+|deduct\w*|reduc\w+|shipping|per|each|teil\w+|anzahlung|rest\w*betrag"
    r"|mahngebuhr\w*|zinsen|acompte|solde|aanbetaling)\b"
)
_OTHER_COLUMN = re.compile(r"paid|balance|open|remain|unit|qty|quantity|rate|discount|days|year|bezahlt|%")
_AMOUNT_COLUMN = re.compile(
    r"amount|value|gross|brutto|betrag|bedrag|montant|importe|valor|due|outstanding|sum"
)
_ASPECT = re.compile(
    r"\b(damages|settle|premium|deposit|rent\b|salary|penalt|award|claim(?=ed|s )"
    r"|budget|fee|royalt|deductible)"
)
_REFERS_BACK = re.compile(
    r"\W*(?:it|its|th(?:e|is|at) (?:\w+ )?(?:amount|total|sum|invoice|order)|total|amount|der \w*betrag|sie"
    r"|het \w*bedrag|le montant|son montant)\b"
)
_UNPAID = re.compile(
    r"\b(?:unpaid|outstanding|overdue|open|pending|past due|(?:not|never)(?: \w+){0,2} (?:paid|settled)|offen"
    r"|unbezahlt|nicht (?:\w+ )?bezahlt|onbetaald|openstaand|niet betaald|impayee?|pendiente|pendente)\b"
)
_PAID = re.compile(
    r"(?<!be )(?<!not )\b(?:paid|settled|bezahlt|beglichen|(?:vooruit)?betaald|voldaan|payee|reglee|acquittee"
    r"|pagad[ao])\b(?! (?:within|werden|worden))"
)
_JOINTLY = re.compile(r"\b(?:total\w*|together|combined|altogether|add up|insgesamt|zusammen)\b")
_NEXT_IN_LIST = re.compile(r"(?:,? (?:and|und|en|et|y|&) |, )#?([\w/-]{3,30})")

Origin = Literal["own", "row", "prose"]


class Key(NamedTuple):
    text: str
    type: str | None
    span: Span

    @property
    def id(self) -> str:
        return key_id(self.text)


@dataclass(frozen=True)
class Mention:
    key: Key
    spot: Spot
    # Whether this is the invoice or order itself, a row of a register, or a remark.
    origin: Origin
    amount: Decimal | None = None
    unit: str | None = None
    # Other sums that the place gives for it, such as the net amount.
    also: frozenset[Decimal] = frozenset()
    aspect: str = ""
    status: Literal["paid", "unpaid", "partly paid", ""] = ""
    issuer: str = ""
    # What it and the other keys of its sentence are said to come to together.
    joint: Figure | None = None


def key_id(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def keys_in(reading: Reading, statement: Statement) -> list[Key]:
    """The keys of a statement, with those that only a column's heading or a list reveals."""
    keys = {v.span.start: Key(v.text, v.unit, v.span) for v in statement.values if v.kind == "key"}
    for cell, heading in zip(statement.cells, statement.headings, strict=False):
        text = reading.text[cell.start : cell.end]
        if (kind := key_type(heading)) and re.fullmatch(r"(?=.*\d)#?[\w/.-]{1,40}", text):
            keys.pop(cell.start + text.startswith("#"), None)
            keys[cell.start] = Key(text, kind, cell)
    for key in [key for key in keys.values() if key.type in PRICED and not statement.cells]:
        position = key.span.end
        while (more := _NEXT_IN_LIST.match(reading.text, position)) and _shape(more[1]) == _shape(key.text):
            if any(value.kind != "key" for value in reading.values_in(Span(*more.span(1)))):
                break
            keys[more.start(1)], position = Key(more[1], key.type, Span(*more.span(1))), more.end()
    return [key for _, key in sorted(keys.items()) if key.type not in ("customer", "account")]


def _shape(key: str) -> str:
    return re.sub(r"\d", "0", key)


def own_keys(reading: Reading, paper: Paper) -> dict[int, Key]:
    """The number of an invoice or order, or of each in a batch, by the position of its first statement."""
    is_untitled_form = paper.kind in ("", "notice") and not reading.document.separator
    if paper.kind not in PRICED and not is_untitled_form:
        return {}
    found: list[tuple[int, Key]] = []
    kind = "order" if paper.kind == "order" else "invoice"
    has_amount = True
    for position, statement in enumerate(reading.statements):
        keys = [key for key in keys_in(reading, statement) if key.type == kind] if statement.values else []
        words = reading.words(*statement.span) if keys else ""
        is_field = len(words.split()) < (4 if words.endswith(".") else 12) or statement.cells
        if len(keys) == 1 and is_field and not statement.of_kind("money"):
            if has_amount and (not found or found[-1][1].id != keys[0].id):
                found.append((position if found else 0, keys[0]))
                has_amount = False
        elif found and statement.of_kind("money"):
            has_amount = has_amount or bool(TOTAL.search(reading.words(*statement.span)))
    return dict(found)


def mentions_in(reading: Reading, paper: Paper, own: dict[int, Key]) -> list[Mention]:
    statements = reading.statements
    mentions = []
    for (start, key), end in zip(own.items(), [*list(own)[1:], len(statements)], strict=False):
        mention = _own_mention(reading, key, statements[start:end])
        if paper.kind in PRICED:
            mentions.append(replace(mention, issuer=paper.issuer if len(own) == 1 else ""))
        else:
            mentions.append(replace(mention, origin="row"))
    numbers = {key.span for key in own.values()}
    rows: list[Mention] = []
    for position, statement in enumerate(statements):
        has_key = statement.headings or any(value.kind == "key" for value in statement.values)
        keys = [key for key in keys_in(reading, statement) if key.span not in numbers] if has_key else []
        if keys and statement.cells:
            rows += _in_row(reading, statement, keys)
        elif keys:
            mentions += _in_prose(reading, statement, keys, statements[position + 1 : position + 2])
    counts = Counter(row.key.id for row in rows if row.amount is not None)
    # Where many keys recur, the rows are line items or bookings, and none gives a key's whole amount.
    repeated = {key for key, count in counts.items() if count > 1}
    is_itemised = (len(repeated) > 1 and 4 * len(repeated) > len(counts)) or max(
        counts.values(), default=0
    ) > 2
    mentions += [replace(row, amount=None) if is_itemised and row.key.id in repeated else row for row in rows]
    if paper.kind == "credit note":
        return [replace(mention, amount=None, status="partly paid") for mention in mentions]
    return mentions


def unnumbered_rows(reading: Reading) -> int:
    """How many rows of an invoice register have an amount, but no number that can be read."""
    return sum(
        not keys_in(reading, row) and not TOTAL.search(reading.words(*row.span))
        for row in reading.statements
        if row.of_kind("money") and "invoice" in map(key_type, row.headings)
    )


def _own_mention(reading: Reading, key: Key, statements: list[Statement]) -> Mention:
    totals: list[tuple[int, Statement, Figure]] = []
    also = set()
    for statement in statements:
        start = statement.span.start
        for figure in figures_in(reading, statement).values() if statement.values else ():
            label, start = reading.words(start, figure.span.start)[-50:], figure.span.end
            is_money = any(value.span == figure.span for value in statement.of_kind("money"))
            if is_money and (rank := _rank_as_total(label, is_alone=not statement.cells)):
                totals.append((rank, statement, figure))
                also |= {abs(figure.amount)} if figure.amount else set()
    # Terms of payment speak of paying and of being overdue, so only short lines and stamps tell the status.
    lines = [reading.words(*s.span) for s in statements if s.span.end - s.span.start < 100]
    statuses = {
        _status(line) for line in lines if not re.search(r"\b(?:if|will|must|unless|until|interest)\b", line)
    }
    if not totals:
        return Mention(key, reading.spot(key.span), "own")
    _, statement, figure = max(reversed(totals), key=lambda total: total[0])
    mention = Mention(
        key, reading.spot(statement.span, figure.span), "own", figure.amount, figure.unit, frozenset(also)
    )
    for status in ("partly paid", "unpaid", "paid"):
        if status in statuses:
            return replace(mention, status=status)
    return mention


def _rank_as_total(label: str, *, is_alone: bool) -> int:
    if SUBTOTAL.search(label) and not re.search(r"a payer|\bincl", label):
        return 1
    if is_alone and re.fullmatch(r"\W*(?:amount|betrag|bedrag|montant|importe|valor)\W*", label):
        return 2
    total = TOTAL.search(label)
    if not total or re.search("discount|paid|saving", label):
        return 0
    if TAX.search(label, total.start()) and not re.search(r"\b(?:in[ck]l|with|mit)", label):
        return 0
    return 3 if re.search(r"due|payable|betalen|pa[yg][ea]r", label) else 4


def _status(words: str) -> Literal["paid", "unpaid", "partly paid", ""]:
    if re.search(r"\bpart(?:ly|ial\w*)?[ -](?:paid|payment)|paid in part|teilzahlung|towards", words):
        return "partly paid"
    if re.search(r"\bpaid\W+(?:[a-z]{3} |[$€£] ?)?0(?:[.,]00)?(?![\d.,])", words) or _UNPAID.search(words):
        return "unpaid"
    if re.search(r"(?:amount|deposit|already) paid|paid to date", words) and "invoice" not in words:
        return "partly paid"
    return "paid" if _PAID.search(words) else ""


def _in_row(reading: Reading, row: Statement, keys: list[Key]) -> Iterator[Mention]:
    key = min(keys, key=lambda key: (key.type != "invoice", key.type != "order"))
    figures = [
        (figure, heading)
        for figure in figures_in(reading, row).values()
        if not key_type(heading := row.heading_at(figure.span.start)) and figure.span != key.span
    ]
    money = {value.span for value in row.of_kind("money")}
    wholes = [
        (bool(TOTAL.search(heading) or "gross" in heading), figure)
        for figure, heading in figures
        if (figure.span in money or _AMOUNT_COLUMN.search(heading))
        and not (_OTHER_COLUMN.search(heading) or SUBTOTAL.search(heading) or _is_tax(heading))
    ]
    words = reading.words(*row.span)
    cells = dict(zip(row.headings, (reading.words(*cell) for cell in row.cells), strict=False))
    ticked = cells.get("paid", cells.get("paid?", cells.get("bezahlt", "")))
    if ticked in ("yes", "y", "true", "x", "ja"):
        words += " paid"
    elif ticked in ("no", "false"):
        words += " unpaid"
    mention = Mention(key, reading.spot(row.span, key.span), "row", status=_status(words))
    is_part = re.search(r"\b(?:partial|payment|instal+ment|credit note|refund|deposit)\b", words)
    if wholes and not is_part:
        whole = max(wholes, key=lambda pair: (pair[0], abs(pair[1].amount or 0)))[1]
        also = frozenset(abs(figure.amount) for figure, _ in figures if figure.amount)
        mention = replace(mention, amount=whole.amount, unit=whole.unit, also=also)
    yield mention


def _is_tax(label: str) -> bool:
    return bool(TAX.search(label)) and not re.search(r"\b(?:in[ck]l|with)", label)


def _in_prose(
    reading: Reading, sentence: Statement, keys: list[Key], after: list[Statement]
) -> Iterator[Mention]:
    span, figures = sentence.span, list(figures_in(reading, sentence).values())
    priced = [key for key in keys if key.type == "invoice"] or [key for key in keys if key.type == "order"]
    keys = [key for key in keys if key.type is None or key in priced] if priced else keys
    following = after[0] if after and not after[0].of_kind("key") else None
    if not figures and len(keys) == 1 and following and _REFERS_BACK.match(reading.words(*following.span)):
        span, figures = Span(span.start, following.span.end), list(figures_in(reading, following).values())
    wholes = _wholes(reading, span, figures)
    if len(keys) == 1:
        later = [figure for figure in wholes if figure.span.start > keys[0].span.start]
        paired = {keys[0]: (later or wholes)[0]} if wholes else {}
    elif len(keys) == len(wholes):
        paired = dict(zip(keys, wholes, strict=True))
    else:
        paired = {}
    edges = [span.start, *(key.span.start for key in keys[1:]), span.end]
    for key, start, end in zip(keys, edges, edges[1:], strict=False):
        words = reading.words(*span)
        is_mixed = _UNPAID.search(words) and _PAID.search(words)
        status = _status(reading.words(start, end) if is_mixed else words)
        status = "partly paid" if status == "paid" and figures and not wholes else status
        mention = Mention(key, reading.spot(span, key.span), "prose", status=status)
        if len(keys) > 1 and len(figures) == len(wholes) == 1 and _JOINTLY.search(words):
            mention = replace(mention, spot=reading.spot(span), joint=wholes[0])
        if figure := paired.get(key):
            aspects = _ASPECT.findall(
                reading.words(max(span.start, figure.span.start - 80), figure.span.end + 20)
            )
            # In "corrected from 500 to 550", either may be what another document says.
            also = frozenset(abs(other.amount) for other in figures if other.amount and len(keys) == 1)
            spot = reading.spot(span, figure.span)
            mention = replace(
                mention,
                spot=spot,
                amount=figure.amount,
                unit=figure.unit,
                also=also,
                aspect="".join(aspects[-1:]),
            )
        yield mention


def _wholes(reading: Reading, span: Span, figures: list[Figure]) -> list[Figure]:
    """The amounts that no word nearby marks as a part, a tax or a rate."""
    wholes, start = [], span.start
    for figure in figures:
        before = re.split(r"[;,] ", reading.words(start, figure.span.start))[-1][-60:]
        after = re.split(
            r"[;,(.]|\b(?:and|but)\b", reading.words(figure.span.end, min(span.end, figure.span.end + 30))
        )[0]
        is_gross = re.match(r"in[ck]l\w*\.? ", after)
        near = before if is_gross else f"{before} {' '.join(after.split()[:2])}"
        if not (_PART.search(near) or TAX.search(near) or SUBTOTAL.search(near)):
            wholes.append(figure)
        start = figure.span.end
    return wholes
