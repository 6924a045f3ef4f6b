"""The currency, period or counted thing that stands beside a number. Offsets are into folded text."""

import re
from typing import NamedTuple

_IN_RUNNING_TEXT = re.compile(r"(?:^|\n|[a-z] )$")
# PHP 500 is an amount, and PHP 8 a version.
_THREE_FIGURES = re.compile(r"\d[\d,]{2}")
_AMOUNT_WITH_OWN_SIGN = re.compile(r" ?-?[\d.,]+ ?[€$£](?! ?\d)")
_SIGN_OR_CODE = re.compile(r"[€£₹$]|\b[A-Z]{3}\b")
_YUAN = re.compile("CNY|RMB|元")
_NAMED_DOLLAR = re.compile("(Canadian|Australian) [Dd]ollar")
_CURRENCY_REACH, _CODE_REACH, _AMOUNT_REACH = 10, 5, 20


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


_CODES = frozenset(
    """USD EUR GBP CHF JPY CNY INR CAD AUD NZD SGD HKD BRL MXN ARS CLP COP SEK NOK DKK PLN CZK HUF RON BGN
    TRY RUB UAH ILS AED SAR ZAR KRW TWD THB IDR MYR PHP VND NGN KES EGP PKR BDT LKR""".split()  # noqa: SIM905
)
_WORD_LIKE_CODES = {"TRY", "COP", "RON", "RUB", "PHP", "SAR", "CAD", "ARS"}
_SIGNS = _table(
    {
        "$": "$",
        "USD": "us$ u.s.$ u$s",
        "CAD": "c$ ca$ cdn$",
        "AUD": "a$ au$",
        "NZD": "nz$",
        "SGD": "s$",
        "HKD": "hk$",
        "BRL": "r$",
        "MXN": "mx$",
        "EUR": "€ euro",
        "GBP": "£",
        "¥": "¥",
        "CNY": "rmb 元",
        "JPY": "円",
        "INR": "₹ ₨ rs rs.",
        "KRW": "₩",
        "PLN": "zł",
    }
)
_CURRENCY_NAMES = _table(
    {
        "$": "dollar dollars dolar dolares",
        "EUR": "euro euros",
        "GBP": "pounds sterling",
        "INR": "rupee rupees",
        "JPY": "yen",
        "CNY": "yuan renminbi",
        "CHF": "franken",
        "BRL": "reais",
    }
)
_NATIONAL_DOLLARS = _table(
    {"USD": "us u.s. american", "CAD": "canadian", "AUD": "australian", "SGD": "singapore"}
)
_DOLLAR_CODES = re.compile("USD|CAD|AUD|NZD|SGD|HKD|MXN|ARS|CLP")
_DOLLAR_IN_BRACKETS = re.compile(rf" ?\(({_DOLLAR_CODES.pattern})\)")
_DOLLAR_CELL = re.compile(rf"(?:^|(?<=[|\t])) *({_DOLLAR_CODES.pattern}) *(?=$|[|\t])")
_ROW_REACH = 300
_PERIODS = _table(
    {
        "second": "second seconds sekunde sekunden seconde secondes seconden segundos",
        "minute": "minute minutes minuten minuut minuto minutos mins",
        "hour": "hour hours hrs stunde stunden heure heures uur uren hora horas",
        "day": "day days tag tage tagen kalendertage kalendertagen jour jours dag dagen kalenderdagen "
        "dia dias",
        "business day": "werktag werktage werktagen arbeitstage arbeitstagen werkdag werkdagen workdays",
        "week": "week weeks woche wochen semaine semaines weken semana semanas",
        "month": "month months monat monate monaten mois maand maanden mes meses",
        "year": "year years yrs jahr jahre jahren an ans annee annees jaar jaren ano anos",
    }
)
_ONLY_IN = {"an": "fr", "tag": "de", "mes": "es pt"}

_CURRENCY = "|".join(map(re.escape, sorted([*_SIGNS, *map(str.lower, _CODES)], key=len, reverse=True)))
_CURRENCY_BEFORE = re.compile(rf"(?:(?<![a-z])({_CURRENCY})|([$€£]))\s{{0,3}}(?:-\s?|[+(]\s?)?$")
_CODE_BEFORE_SIGN = re.compile(r"\b([A-Z]{3}) ?$")
_CURRENCY_AFTER = re.compile(rf"(?:[,.][-–]{{1,2}}|/-|-)?\)?[ \t]{{0,2}}({_CURRENCY})(?![a-z])")
_ANOTHER_AMOUNT = re.compile(r" ?-?\d")
_CURRENCY_NAME = re.compile(
    r"\)?\s{1,2}(?:d'|de |and \d\d/100 )?(?:(us|u\.s\.|american|canadian|australian|singapore)[ -])?([a-z]+)"
)
_PERCENT = re.compile(
    r"\)?\s?(?:%|(?:per ?cent|prozent|pour ?cent|procent|por ?ciento|por ?cento)\b)", re.ASCII
)
_PERIOD = re.compile(
    r"(?:st|nd|rd|th)?\)?(?:\s{0,3}|-)(?:(?:calendar|consecutive|full|additional|further|successive)\s)?"
    r"(?:(business|working)\s{1,3})?([a-z]+)\b(\s(?:ouvres|ouvrables|habiles|laborables|uteis))?"
)
_NOUN = re.compile(r"\)? ([^\W\d_]{2,30})\b(?![-.]?\d)")
_NOT_COUNTED = frozenset(
    """and or of to in on at by for from with the is are was were has have had as if not that this than shall
    will may must can which per but it its be each through above below hereof herein does else when then
    und oder von bis der die das den dem des im am zu mit ist sind fur auf et ou de du le la les au aux
    est sont pour par en van het een op tot voor met zijn el los las del con por es do da dos em com para
    should would could under pm vat btw tva mwst iva""".split()  # noqa: SIM905
)


class Measure(NamedTuple):
    unit: str
    edge: int
    """Where the unit's text ends, or starts if it stands before the number."""


def currency_before(text: str, folded: str, start: int, floor: int) -> Measure | None:
    match = _CURRENCY_BEFORE.search(folded, max(floor, start - _CURRENCY_REACH), start)
    if not match:
        return None
    # A sentence may wrap after its currency, but the last cell of a row says nothing of the next row.
    lead = folded[max(0, match.start() - 2) : match.start()]
    if "\n" in match[0] and not _IN_RUNNING_TEXT.search(lead):
        return None
    code = _CODE_BEFORE_SIGN.search(text, max(floor, match.start() - _CODE_REACH), match.start())
    if code and code[1] in _CODES and match[match.lastindex or 1] in ("$", "¥"):  # CAD $50
        return Measure(code[1], code.start())
    unit = _currency(text, match, match.lastindex or 1)
    is_version = unit == "PHP" and not _THREE_FIGURES.match(folded[start : start + 3])
    return Measure(unit, match.start()) if unit and not is_version else None


def currency_after(text: str, folded: str, end: int, *, has_cents: bool) -> Measure | None:
    if match := _CURRENCY_AFTER.match(folded, end):
        # In "1 € 399,00" the sign belongs to the price. In "5,00 € 2 Stück" it does not.
        following = _ANOTHER_AMOUNT.match(folded, match.end())
        is_taken = following and (not has_cents or " " not in following[0])
        if is_taken and _AMOUNT_WITH_OWN_SIGN.match(folded[match.end() : match.end() + _AMOUNT_REACH]):
            is_taken = False
        unit = _currency(text, match, 1)
        return Measure(unit, match.end()) if unit and not is_taken else None
    match = _CURRENCY_NAME.match(folded, end)
    if match and match[2] in _CURRENCY_NAMES and not folded.startswith(" of ", match.end()):
        return Measure(_NATIONAL_DOLLARS.get(match[1], _CURRENCY_NAMES[match[2]]), match.end())
    if match and _CURRENCY_NAMES.get(match[2]) not in (None, "GBP"):  # Only pounds can be a weight.
        return Measure(_CURRENCY_NAMES[match[2]], match.end())
    return None


def _currency(text: str, match: re.Match[str], group: int) -> str | None:
    code = match[group].upper()
    if code in _WORD_LIKE_CODES and text[match.start(group) : match.end(group)] != code:
        return None
    return _SIGNS.get(match[group], code)


def named_currency(text: str) -> str | None:
    """The one currency that a text mentions, if there is only one."""
    names = set(_SIGN_OR_CODE.findall(text))
    names -= {code for code in names & _WORD_LIKE_CODES if not _is_used_as_currency(code, text)}
    units = {_SIGNS.get(name, name) for name in names if name in _SIGNS or name in _CODES}
    return units.pop() if len(units) == 1 else None


def _is_used_as_currency(code: str, text: str) -> bool:
    """CAD is also a kind of drawing. As money it fills a cell, ends a heading, or stands beside an amount."""
    alone = rf"(?m)(?:^|[|\t(:]|\bin|(?i:amount|total|price)) *{code} *(?:$|[|\t).])"
    return bool(re.search(rf"{alone}|\d\d ?{code}\b(?! [a-z])|\b{code} ?\$?\d[\d,.]{{2}}", text))


def dollar_beside(text: str, end: int) -> str | None:
    """Whose dollars the amount that ends at `end` is in, if brackets after it or a cell of its row say so."""
    if bracket := _DOLLAR_IN_BRACKETS.match(text, end):
        return bracket[1]
    start = max(0, end - _ROW_REACH)
    before, after = text[start:end].rpartition("\n")[2], text[end : end + _ROW_REACH].partition("\n")[0]
    codes = set(_DOLLAR_CELL.findall(before + after))
    return codes.pop() if len(codes) == 1 else None


def currency_of(token: str) -> str | None:
    """The currency that a code or a sign stands for; `$` or `¥` where several countries use the sign."""
    return token if token in _CODES else _SIGNS.get(token.lower())


def meaning_of_sign(sign: str, text: str) -> str:
    """The currency behind `$` or `¥`: the one such currency that the text names, else the usual one."""
    if sign == "¥":
        return "CNY" if _YUAN.search(text) else "JPY"
    codes = set(_DOLLAR_CODES.findall(text))
    named = {code for code in codes if re.search(rf"(?:\d ?|\bin |: ?){code}\b|\b{code} ?[$\d]", text)}
    named |= {_NATIONAL_DOLLARS[word.lower()] for word in _NAMED_DOLLAR.findall(text)}
    return named.pop() if len(named) == 1 else "USD"


def percent_after(folded: str, end: int) -> Measure | None:
    match = _PERCENT.match(folded, end)
    return Measure("%", match.end()) if match else None


def period_after(folded: str, end: int, language: str | None) -> Measure | None:
    match = _PERIOD.match(folded, end)
    if not match or match[2] not in _PERIODS:
        return None
    if match[2] in _ONLY_IN and (language or "en") not in _ONLY_IN[match[2]]:
        return None
    unit = _PERIODS[match[2]]
    return Measure(f"business {unit}" if (match[1] or match[3]) and " " not in unit else unit, match.end())


def noun_after(text: str, folded: str, end: int, language: str | None) -> Measure | None:
    match = _NOUN.match(folded, end)
    if not match or match[1] in _NOT_COUNTED:
        return None
    noun = text[match.start(1) : match.end(1)]
    # A capital starts a name or a title ("12 Main Street"), except in German or in a plural.
    if noun[0].isupper() and language != "de" and not match[1].endswith("s"):
        return None
    return Measure(noun.lower(), match.end())
