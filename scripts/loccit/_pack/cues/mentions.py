"""Where a document gives an invoice's or an order's number, and the amount that stands with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from loccit._evidence.values.keys import key_type
from loccit._pack.cues.figures import SUBTOTAL, TAX, TOTAL, Figure, figures_in, stated_currency
from loccit._pack.cues.papers import Paper, company
from loccit._pack.cues.registers import NUMBER, Layout, Row, Table
from loccit._pack.cues.statements import Reading, Spot, Statement, spot_in
from loccit._sources.document import Document, Span

# Each of these has one amount. A contract or a case has many.
_PRICED = ("invoice", "order")
# These words only ever make code hold back: an amount beside them may be a part of the whole.
_PART = re.compile(
    r"\b(?:part(?:ial|ly)?|towards?|on account|deposit|instal+ments?|balance|remain\w*|credit(?:ed)?|discount"
    r"|refund\w*|interest|late fee|penalty|surcharge|of which|only|short|less|first|advance|difference"
    r"|(?:over|under)pa\w+|withh\w+|deduct\w*|reduc\w+|shipping|per|each|teil\w+|anzahlung|rest\w*betrag"
    r"|mahngebuhr\w*|zinsen|acompte|solde|aanbetaling)\b"
)
_STILL_DUE = re.compile(r"due|payable|betalen|pa[yg][ea]r")
_INCLUSIVE = re.compile(r"\b(?:in[ck]l|with|mit)")
_NEXT_IN_LIST = re.compile(r"(?:,? (?:and|und|en|et|y|&) |, )#?([\w/-]{3,30})")
_LABEL_REACH = 50
_NOWHERE = Span(0, 0)
_WORDS_OF_A_SENTENCE, _WORDS_OF_A_FIELD = 4, 12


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
    origin: Literal["own", "row", "prose"]
    amount: Decimal | None = None
    # None unless the source states it. A bare $ states none.
    unit: str | None = None
    issuer: str = ""
    # Of the document itself: its text, and every sum of money in that.
    extent: Span = _NOWHERE
    figures: tuple[Figure, ...] = ()


def key_id(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def mentions_in(reading: Reading, paper: Paper, tables: list[Table]) -> list[Mention]:
    """Everything but the rows of `tables`."""
    rows = {row.span for table in tables for row in table.rows}
    statements = [statement for statement in reading.statements if statement.span not in rows]
    own = _own_keys(reading, paper, statements)
    mentions = [
        _own_mention(reading, key, statements[start:end], paper.issuer if len(own) == 1 else "")
        for (start, key), end in zip(own.items(), [*list(own)[1:], len(statements)], strict=False)
    ]
    numbers = {key.span for key in own.values()}
    return mentions + [m for s in statements for m in _remarks(reading, s) if m.key.span not in numbers]


def _keys_in(reading: Reading, statement: Statement) -> list[Key]:
    """With those that only a column's heading reveals, or a list such as "invoices A-17 and A-19"."""
    keys = {value.span: Key(value.text, value.unit, value.span) for value in statement.of_kind("key")}
    for cell, heading in zip(statement.cells, statement.headings, strict=False):
        if (kind := key_type(heading)) and NUMBER.fullmatch(reading.text, *cell):
            keys[cell] = Key(reading.text[cell.start : cell.end], kind, cell)
    for key in [key for key in keys.values() if key.type in _PRICED]:
        position, shape = key.span.end, re.sub(r"\d", "0", key.text)
        while (more := _NEXT_IN_LIST.match(reading.text, position)) and re.sub(r"\d", "0", more[1]) == shape:
            span, position = Span(*more.span(1)), more.end()
            if all(value.kind == "key" for value in reading.values_in(span)):
                keys[span] = Key(more[1], key.type, span)
    return list(keys.values())


def _own_keys(reading: Reading, paper: Paper, statements: list[Statement]) -> dict[int, Key]:
    """The number of an invoice or order, or of each in a batch, by the position of its first statement."""
    if paper.kind == "credit note":
        first = next((key for statement in statements for key in _keys_in(reading, statement)), None)
        return {0: first._replace(type=paper.kind)} if first else {}
    if paper.kind not in (*_PRICED, ""):
        return {}
    found: list[tuple[int, Key]] = []
    has_amount = True
    for position, statement in enumerate(statements):
        keys = [key for key in _keys_in(reading, statement) if key.type == (paper.kind or "invoice")]
        words = reading.words(*statement.span) if keys else ""
        most_words = _WORDS_OF_A_SENTENCE if words.endswith(".") else _WORDS_OF_A_FIELD
        is_field = len(words.split()) < most_words or statement.cells
        if len(keys) == 1 and is_field and not statement.of_kind("money"):
            if has_amount and (not found or found[-1][1].id != keys[0].id):
                found.append((position if found else 0, keys[0]))
                has_amount = False
        elif found and statement.of_kind("money"):
            has_amount = has_amount or bool(TOTAL.search(reading.words(*statement.span)))
    return dict(found)


def _own_mention(reading: Reading, key: Key, statements: list[Statement], issuer: str) -> Mention:
    """Its amount is the last one that it calls its total, or failing that, its amount due."""
    figures = []
    totals: list[tuple[Statement, Figure]] = []
    dues: list[tuple[Statement, Figure]] = []
    for statement in statements:
        start = statement.span.start
        for value in statement.of_kind("money"):
            figure = Figure.of(value)
            label, start = reading.words(start, value.span.start)[-_LABEL_REACH:], value.span.end
            figures.append(figure)
            if _names_the_whole(label):
                (dues if _STILL_DUE.search(label) else totals).append((statement, figure))
    extent = Span(statements[0].span.start, statements[-1].span.end)
    if not totals and not dues:
        return Mention(key, reading.spot(key.span), "own", None, None, issuer, extent, tuple(figures))
    statement, figure = (totals or dues)[-1]
    spot, unit = reading.spot(statement.span, figure.span), figure.stated_unit(reading.text)
    return Mention(key, spot, "own", figure.amount, unit, issuer, extent, tuple(figures))


def _names_the_whole(label: str) -> bool:
    total = TOTAL.search(label)
    if not total or re.search("discount|paid|saving", label):
        return False
    is_part = (SUBTOTAL.search(label) and "a payer" not in label) or TAX.search(label, total.start())
    return not is_part or bool(_INCLUSIVE.search(label))


def _remarks(reading: Reading, statement: Statement) -> Iterator[Mention]:
    """A remark gives an amount only if it has one number and one sum of money."""
    keys = _keys_in(reading, statement)
    figures = list(figures_in(reading, statement).values()) if keys and not statement.cells else []
    words = reading.words(*statement.span) if figures else ""
    is_part = _PART.search(words) or SUBTOTAL.search(words) or TAX.search(words)
    # A bare code may be an invoice that another document labels.
    for key in (key for key in keys if key.type in (*_PRICED, None)):
        if len(keys) == len(figures) == 1 and not is_part:
            spot, unit = reading.spot(statement.span, figures[0].span), figures[0].stated_unit(reading.text)
            yield Mention(key, spot, "prose", figures[0].amount, unit)
        else:
            yield Mention(key, reading.spot(statement.span, key.span), "prose")


def row_mention(path: str, document: Document, table: Table, row: Row, layout: Layout) -> Mention:
    key = Key(row.texts[layout.key], "invoice", row.cells[layout.key])
    figure = row.figure(layout.amount)
    # A heading's currency does not hold for a row that has one of its own.
    named = [row.texts[layout.amount], table.header.texts[layout.amount]]
    if layout.currency is not None:
        named[1] = row.texts[layout.currency]
    unit = stated_currency(named[0]) or stated_currency(named[1])
    if "$" in named[0] and unit in ("EUR", "GBP", "CHF"):
        unit = None
    issuer = "" if layout.issuer is None else company(row.texts[layout.issuer])
    spot = spot_in(path, document, row.span, figure.span if figure else key.span)
    return Mention(key, spot, "row", figure.amount if figure else None, unit, issuer)
