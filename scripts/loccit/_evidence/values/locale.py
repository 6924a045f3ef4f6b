"""How a document writes dates and numbers: from its own unmistakable values first, then its language."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from loccit._errors import InputError
from loccit._evidence.language import LANGUAGES, language_of
from loccit._evidence.values.dates import WrittenDate

_MONTH_FIRST_REGIONS = {"us", "ph", "pr"}
_MIXED_ORDER_REGIONS = {"ca", "za"}
_POINT_REGIONS = {"ch", "li", "mx", "us", "pr", "gt", "hn", "ni", "pa", "sv", "do", "pe"}
_REGIONAL_DOLLARS = {"us": "USD", "ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD"}
_REGIONAL_DOLLARS |= {"mx": "MXN", "ar": "ARS", "cl": "CLP", "co": "COP"}
# Cents, or two groups of thousands. A clause number such as 1.10 is neither, unless a currency stands by it.
_CLEAR_NUMERAL = re.compile(
    r"\d(?<![\d.,]\d)(?:\d{0,2}(?:(?P<group>[.,])\d{3})(?:(?P=group)\d{3}|(?!(?P=group))[.,]\d\d)+"
    r"|(?:(?<=[$€£₹]\d)|(?<=[$€£₹] \d)|(?<=eur \d)|(?<=usd \d))\d*(?P<cents>[.,])\d\d"
    r"|\d*(?P<before>[.,])\d\d?(?= ?(?:[€$£%]|eur\b|usd\b|chf\b)))(?![.,]?\d)"
)
_LOCALE_NAME = re.compile(r"([a-z]{2})(?:[-_]([a-z]{2}))?(?:\.utf-?8)?")


class Locale(NamedTuple):
    """Each field is None where nothing settles it."""

    language: str | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    dollar: str | None = None


def parse_locale(name: str) -> Locale:
    """The conventions of a name such as `de`, `en-GB` or `pt_BR`."""
    match = _LOCALE_NAME.fullmatch(name.strip().lower())
    if not match or match[1] not in LANGUAGES:
        raise InputError(
            f"--locale {name}: unknown locale. Give one of {', '.join(LANGUAGES)}, "
            "with a region if you like, as in en-GB."
        )
    language, region = match.groups()
    order: str | None = "mdy" if region in _MONTH_FIRST_REGIONS else "dmy"
    if language == "en" and (not region or region in _MIXED_ORDER_REGIONS):
        order = None
    mark = "." if language == "en" or (region in _POINT_REGIONS and language != "pt") else ","
    return Locale(language, order, mark, _REGIONAL_DOLLARS.get(region))


def locale_of(folded: str, dates: Iterable[WrittenDate], given: Locale | None = None) -> Locale:
    """What the document shows, with anything in `given` taking precedence."""
    given = given or Locale()
    language = given.language or language_of(folded)
    orders = {order for date in dates if len(date.readings) == 1 for order in date.readings} - {"fixed"}
    if not orders and language not in (None, "en"):
        orders = {"dmy"}
    marks = {
        match["cents"] or match["before"] or ".,".replace(match["group"], "")
        for match in _CLEAR_NUMERAL.finditer(folded)
    }
    return Locale(
        language, given.date_order or _only(orders), given.decimal_mark or _only(marks), given.dollar
    )


def _only(options: set[str]) -> str | None:
    return options.pop() if len(options) == 1 else None
