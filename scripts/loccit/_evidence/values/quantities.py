"""Amounts, percentages, durations and counts, in digits or in words."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from loccit._evidence.values import units
from loccit._evidence.values.columns import Cell
from loccit._evidence.values.east_asian_numerals import east_asian_numbers
from loccit._evidence.values.locale import Locale
from loccit._evidence.values.numerals import (
    NUMERAL,
    number_word_start,
    readings_by_mark,
    scale_after,
    scaled,
    spelled_numbers,
)

QuantityKind = Literal["money", "percentage", "duration", "count", "number", "key"]

_NUMERAL = re.compile(rf"(?=[\d.])(?:{NUMERAL})")
_LOOKS_LIKE_AMOUNT = re.compile(r"[.,]\d\d$|\d[.,']\d{3}(?!\d)")
_HAS_CENTS = re.compile(r"[.,]\d\d$")
_NUMBERED_THING = re.compile(
    r"(?:\b(?:sections?|articles?|artikel|articulo|artigo|clauses?|paragraph|exhibit|schedule|chapter|page"
    r"|version|table|figure|fig|step|item|rule|art|abs|nr|no|tel|fax|phone)\.?:?|[§#])\s?$"
)
_MONEY_LABEL = re.compile(
    r"\b(?:(?:sub|grand )?tota+l|amount|balance|price|fees?|rent|[a-z]*(?:betrag|summe|preis|bedrag|prijs)"
    r"|montant|prix|importe|precio|valor|due|ttc)\b[ \t:|*=]{1,40}\(?-?$"
)
_INVOICE_TITLE = re.compile(
    r"(?m)^.{0,40}\b(?:invoice|receipt|credit note|rechnung|gutschrift|facture|factuur|fac?tura)[^\n]{0,60}$"
)
_TOTAL_LINE = re.compile(r"(?:total|totaal|gesamt|summe|betrag|balance|amount|payer)\D{0,40}\d")
_MINUS_BEFORE = re.compile(r"(?<![\w%)\]-])(?<!\d )(?:[-–]|minus )$|(?<=[.,]\d\d )-$")
_MINUS_AFTER = re.compile(r"-(?= ?(?:€|eur\b|[\t\n|]|$))")
_INTRODUCES_AMOUNT = re.compile(r"(?:\b(?:is|was|of|loss|credit|refund|discount|adjustment)|[:|\t=]) *$")
_ENDS_CELL = re.compile(r" *(?:[\t\n|]|$|[($€£\d])")
_OPENING_BRACKET = re.compile(r"\s?[(\[]\s?")
_LIST_MARK = re.compile(r"\d+\)")
_CLAUSE_NUMBER = re.compile(r"\d\d?\.\d\d?\.?(?:\s+[\"“*(]*[A-Z](?![A-Z]{2}\b)|\">)")
_NAME_BEFORE = re.compile(r"(?:[a-z\d] [A-Z][a-z]+ |[:-])$")  # "the Mark 8 engine", "10:30", "13-5"
_ROW_AHEAD = re.compile(r"[^\n]{0,200}?\S ?[|\t]")
_NET_TERMS = re.compile(r"\bnet ?$")
# Fractions, exponents and times of day. Any one numeral of these would be a wrong value.
_UNREAD_NUMBER = re.compile(
    r"\d(?<![\d.,/:]\d)(?:"
    r"\d{0,2}[ -][1-7][/⁄][2348]|\d?[/⁄](?:100|\d\d?)|\d* ?[¼-¾⅐-⅞]|\d*(?:[.,]\d+)?[eE][-+]\d+|\d?:[0-5]\d"
    r")(?![.,/]?\d)"
)
_YEAR_OR_CODE = re.compile(r"(?:19|20)\d\d|0\d+")
_SPELLED_CENTS = re.compile(r" and (\d\d)/100")
_NEXT_FIGURE = re.compile(r" ?€? +€? ?\d")
_USUAL_NET_DAYS = ("7", "10", "14", "15", "30", "45", "60", "90")

# How many characters from a number each kind of evidence may lie.
_WORD_REACH, _LABEL_REACH, _NAME_REACH = 12, 60, 24
_INTRODUCTION_REACH, _NEXT_FIGURE_REACH = 20, 8
_LONGEST_SPELLED = 200
_LONGEST_ROW, _MOST_ROW_WORDS = 200, 8
_SHORTEST_CODE = 6
_INVOICE_HEAD, _LONGEST_INVOICE = 6_000, 40_000


class Quantity(NamedTuple):
    start: int
    end: int
    kind: QuantityKind
    readings: list[Decimal]
    unit: str | None


class QuantityReader:
    """Reads one text. `folded` has the dates and keys blanked out, so their digits are not read again."""

    def __init__(self, text: str, folded: str, locale: Locale, cells: dict[int, Cell]) -> None:
        self._text, self._folded, self._locale, self._cells = text, folded, locale, cells
        self._signs = {"$": locale.dollar} if locale.dollar else {}
        self._east_asian = {number.start: number for number in east_asian_numbers(folded)}
        self._unread = {at for match in _UNREAD_NUMBER.finditer(text) for at in range(*match.span())}

    def read(self) -> list[Quantity]:
        found = {quantity.start: quantity for quantity in self._in_digits()}
        for start, end, number in self._in_words():
            spelled = self._spelled(start, end, number)
            bracket = _OPENING_BRACKET.match(self._folded, spelled.end if spelled else end)
            places = range(bracket.start(), bracket.end() + 1) if bracket else ()
            if restating := next((found[at] for at in places if at in found), None):
                found[restating.start] = self._restated(start, number, restating)
            elif spelled:
                found[start] = spelled
        quantities: list[Quantity] = []
        for quantity in sorted(found.values(), key=lambda quantity: quantity.start):
            if quantity.kind == "count" and _LIST_MARK.match(self._folded, quantity.start):
                continue
            if not quantities or quantity.start >= quantities[-1].end:
                quantities.append(quantity)
        return quantities

    def _restated(self, start: int, number: int, digits: Quantity) -> Quantity:
        """One value from "thirty (30) days". Words and digits that disagree are its two readings."""
        sizes = [abs(reading) for reading in digits.readings]
        readings = [size for size in sizes if int(size) == number]
        is_fraction = any(size != int(size) for size in sizes)  # "two and one-half percent (2.5%)"
        readings = readings or (sizes if is_fraction else [Decimal(number), *sizes])
        is_open = self._folded[digits.end - 1] != ")" and self._folded.startswith((")", "]"), digits.end)
        end = digits.end + 1 if is_open else digits.end
        return digits._replace(start=start, end=end, readings=readings)

    def _in_words(self) -> Iterator[tuple[int, int, int]]:
        language, folded, end = self._locale.language or "en", self._folded, 0
        for match in number_word_start(language).finditer(folded):
            if match.start() >= end:
                found = next(
                    spelled_numbers(folded, language, match.start(), match.start() + _LONGEST_SPELLED), None
                )
                if found and found[0] == match.start():
                    end = found[1]
                    yield found

    def _spelled(self, start: int, end: int, number: int) -> Quantity | None:
        folded, language, readings = self._folded, self._locale.language, [Decimal(number)]
        if measure := units.currency_after(self._text, folded, end, has_cents=False):
            if cents := _SPELLED_CENTS.match(folded, end):
                readings = [Decimal(f"{number}.{cents[1]}")]
            return Quantity(start, measure.edge, "money", readings, self._currency(measure.unit))
        if measure := units.percent_after(folded, end):
            return Quantity(start, measure.edge, "percentage", readings, measure.unit)
        if measure := units.period_after(folded, end, language):
            return Quantity(start, measure.edge, "duration", readings, measure.unit)
        if number > 1 and (measure := units.noun_after(self._text, folded, end, language)):
            return Quantity(start, measure.edge, "count", readings, measure.unit)
        return None

    def _in_digits(self) -> Iterator[Quantity]:
        position = floor = 0
        while match := _NUMERAL.search(self._folded, position):
            start, position = match.span()
            if start in self._unread:
                continue
            if start in self._east_asian:
                position = self._east_asian[start].end
            elif " " in match[0] and not self._is_one_number(start, position):
                position = start + match[0].index(" ")
            if quantity := self._quantity(start, position, floor):
                position = floor = quantity.end
                yield quantity

    def _is_one_number(self, start: int, end: int) -> bool:
        """Whether `2 100,00` is one amount. In an English table it is a quantity and a price."""
        numeral = self._text[start:end]
        if " " not in numeral or " 0" in numeral or self._locale.language == "fr":
            return True
        if start in self._cells or units.currency_before(self._text, self._folded, start, 0):
            return True
        in_row = _NEXT_FIGURE.match(self._folded, end, end + _NEXT_FIGURE_REACH)
        return (
            not in_row and "." not in numeral and ("," in numeral or bool(self._currency_after(end, numeral)))
        )

    def _currency_after(self, end: int, numeral: str) -> units.Measure | None:
        has_cents = bool(_HAS_CENTS.search(numeral))
        after = units.currency_after(self._text, self._folded, end, has_cents=has_cents)
        return None if after and self._crosses_rows(end, after.edge) else after

    def _crosses_rows(self, start: int, end: int) -> bool:
        """A wrapped line may part an amount from its currency, but two rows of a table share nothing."""
        at = self._text.find("\n", start, end)
        return at >= 0 and bool(_ROW_AHEAD.match(self._text, at + 1))

    def _quantity(self, start: int, end: int, floor: int) -> Quantity | None:
        text, folded, language = self._text, self._folded, self._locale.language
        numeral = folded[start:end]
        before = units.currency_before(text, folded, start, floor)
        before = None if before and self._crosses_rows(before.edge, start) else before
        if not before and start and (folded[start - 1].isalpha() or folded[start - 1] in "_\\"):
            return None
        east_asian = self._east_asian.get(start)
        by_mark = {".": east_asian.value} if east_asian else readings_by_mark(numeral)
        if not by_mark:
            return None
        factor, scale_end = scale_after(folded, end, language, money=True)
        after = self._currency_after(scale_end, numeral)
        if not (before or after):
            factor, scale_end = scale_after(folded, end, language)
        quantity = self._measured(start, scale_end, before, after) or self._unmeasured(
            start, scale_end, numeral
        )
        if quantity is None:
            return None
        readings = [scaled(reading, factor) for reading in self._settled(by_mark, quantity)]
        return self._signed(quantity._replace(readings=readings), start, end)

    def _measured(
        self, start: int, end: int, before: units.Measure | None, after: units.Measure | None
    ) -> Quantity | None:
        if percent := units.percent_after(self._folded, end):
            return Quantity(start, percent.edge, "percentage", [], percent.unit)
        if before:
            # "$50 CAD" names its dollar, but in "€ 5,00 € 7,00" the second sign is the next amount's.
            if after and self._folded[after.edge - 1].isalpha() and before.unit in ("$", "¥", after.unit):
                return Quantity(before.edge, after.edge, "money", [], self._currency(after.unit))
            named = units.dollar_beside(self._text, end) if before.unit == "$" else None
            return Quantity(before.edge, end, "money", [], named or self._currency(before.unit))
        if after:
            return Quantity(start, after.edge, "money", [], self._currency(after.unit))
        if period := units.period_after(self._folded, end, self._locale.language):
            return Quantity(start, period.edge, "duration", [], period.unit)
        return None

    def _unmeasured(self, start: int, end: int, numeral: str) -> Quantity | None:
        folded, near = self._folded, max(0, start - _WORD_REACH)
        if cell := self._cells.get(start):
            unit = cell.unit or self._own_currency
            return Quantity(start, end, cell.kind, [], unit and self._currency(unit))
        if folded[end : end + 1].isalpha() or _NUMBERED_THING.search(folded, near, start):
            return None
        if numeral in _USUAL_NET_DAYS and (net := _NET_TERMS.search(folded, near, start)):
            return Quantity(net.start(), end, "duration", [], "day")
        noun = units.noun_after(self._text, folded, end, self._locale.language)
        may_be_amount = len(numeral) > 2 or ":" in folded[near:start]
        has_label = (
            may_be_amount and not noun and _MONEY_LABEL.search(folded, max(0, start - _LABEL_REACH), start)
        )
        if has_label or (_HAS_CENTS.search(numeral) and self._is_invoice):
            return Quantity(start, end, "money", [], self._own_currency)
        if _CLAUSE_NUMBER.match(self._text, start):
            return None
        is_name = (
            noun
            and self._locale.language != "de"
            and _NAME_BEFORE.search(self._text, max(0, start - _NAME_REACH), start)
        )
        if noun and not is_name and not _YEAR_OR_CODE.fullmatch(numeral):
            return Quantity(start, noun.edge, "count", [], noun.unit)
        if _LOOKS_LIKE_AMOUNT.search(numeral) or end > start + len(numeral):
            return Quantity(start, end, "number", [], None)
        is_code = len(numeral) >= _SHORTEST_CODE and numeral.isdecimal() and self._is_invoice
        return Quantity(start, end, "key", [], None) if is_code else None

    def _settled(self, by_mark: dict[str, Decimal], quantity: Quantity) -> list[Decimal]:
        """The one reading of `1.250` that the document supports, or both."""
        readings = sorted(set(by_mark.values()))
        if len(readings) == 1 or quantity.kind == "percentage":
            return readings[:1]
        language, mark = self._locale.language, self._locale.decimal_mark
        usual = None
        if language:
            usual = "." if language == "en" else ","
        elif self._folded[quantity.start] in "$£₹":
            usual = "."
        if mark:
            # Writers mix conventions, and three decimals are rare in money: only agreement settles it.
            is_doubtful = quantity.kind == "money" and by_mark[mark] == readings[0] and usual != mark
            return readings if is_doubtful else [by_mark[mark]]
        # Language alone settles only the common case, a separator of thousands.
        return [readings[1]] if usual and by_mark[usual] == readings[1] else readings

    def _signed(self, quantity: Quantity, digits_start: int, digits_end: int) -> Quantity:
        folded, start, end = self._folded, quantity.start, quantity.end
        if quantity.kind in ("duration", "key"):
            return quantity
        inside = folded[start:digits_start]
        is_ledger_amount = digits_start in self._cells or _HAS_CENTS.search(folded, digits_start, digits_end)
        if minus := _MINUS_BEFORE.search(folded, max(0, start - len("minus ")), start):
            start = minus.start()
        elif "(" in inside and folded.startswith(")", end):
            end += 1
        elif quantity.kind == "count":
            return quantity
        elif is_ledger_amount and _MINUS_AFTER.match(folded, digits_end):
            end = max(end, digits_end + 1)
        elif self._in_accounting_brackets(quantity, digits_end):
            start -= 1
            if ")" not in folded[digits_end:end]:
                end += 1
        elif not inside.endswith("-"):
            return quantity
        negated = [reading.copy_negate() if reading else reading for reading in quantity.readings]
        return quantity._replace(start=start, end=end, readings=negated)

    def _in_accounting_brackets(self, quantity: Quantity, digits_end: int) -> bool:
        """Whether brackets mark a negative, as in a ledger, rather than an aside: "a fee ($50) applies"."""
        folded, start, end = self._folded, quantity.start, quantity.end
        closes = ")" in folded[digits_end : end + 1]
        if quantity.kind == "percentage" or folded[start - 1 : start] != "(" or not closes:
            return False
        if ")" in folded[digits_end:end] or _INTRODUCES_AMOUNT.search(
            folded, max(0, start - _INTRODUCTION_REACH), start - 1
        ):
            return True
        line = folded[max(0, start - _LONGEST_ROW) : start].rpartition("\n")[2]
        return len(line.split()) <= _MOST_ROW_WORDS and bool(_ENDS_CELL.match(folded, end + 1))

    def _currency(self, unit: str) -> str:
        if unit in ("$", "¥") and unit not in self._signs:
            self._signs[unit] = units.meaning_of_sign(unit, self._text)
        return self._signs.get(unit, unit)

    @cached_property
    def _is_invoice(self) -> bool:
        head = self._folded[:_INVOICE_HEAD]
        return len(self._folded) < _LONGEST_INVOICE and bool(
            _INVOICE_TITLE.search(head) and _TOTAL_LINE.search(self._folded)
        )

    @cached_property
    def _own_currency(self) -> str | None:
        unit = units.named_currency(self._text)
        return unit and self._currency(unit)
