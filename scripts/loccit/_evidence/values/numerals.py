"""Numbers in digits and in words. Every text given to this module is folded."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from functools import cache
from itertools import groupby

NUMERAL = r"\d{1,3}(?:[ ']\d{3}){1,6}(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.)\]])\.\d+"
LONGEST_NUMERAL = 40
_EXACT = Context(prec=2 * LONGEST_NUMERAL)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")  # Western, then Indian.

_SCALE_NAMES = {
    3: "thousand thousands tausend tsd mille duizend mil",
    5: "lakh lakhs lac lacs",
    6: "million millions millionen mio mln mn miljoen millon millones milhao milhoes",
    7: "crore crores",
    9: "billion billions bn milliarde milliarden mrd milliard milliards miljard mld bilhao bilhoes",
    12: "trillion trillions billionen biljoen billon billones biliao bilioes trilhao trilhoes",
}
_SCALES = {name: 10**power for power, names in _SCALE_NAMES.items() for name in names.split()}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mil": 10**6, "cr": 10**7, "b": 10**9}
_NEXT_WORD = re.compile(r"(?:\s{0,2}|-)([a-z]+)\b")

# The words for 0 to 19, for the tens, and others with their values. A slash separates spellings.
_WORDS = {
    "en": (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen",
        "twenty thirty forty fifty sixty seventy eighty ninety",
        {"hundred": 100},
    ),
    "de": (
        "null ein/eins/eine/einen/einem/einer/eines zwei drei vier funf/fuenf sechs sieben acht neun zehn "
        "elf zwolf/zwoelf dreizehn vierzehn funfzehn sechzehn siebzehn achtzehn neunzehn",
        "zwanzig dreißig/dreissig vierzig funfzig sechzig siebzig achtzig neunzig",
        {"hundert": 100},
    ),
    "fr": (
        "zero un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
        "vingt/vingts trente quarante cinquante soixante septante huitante nonante",
        {"cent/cents": 100},
    ),
    "nl": (
        "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien "
        "zeventien achttien negentien",
        "twintig dertig veertig vijftig zestig zeventig tachtig negentig",
        {"honderd": 100},
    ),
    "es": (
        "cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez/dieci once doce trece catorce "
        "quince",
        "veinte/veinti treinta cuarenta cincuenta sesenta setenta ochenta noventa",
        {"cien/ciento/cientos/cientas": 100, "quinientos/quinientas": 500, "sete": 7, "nove": 9},
    ),
    "pt": (
        "zero um/uma dois/duas tres quatro cinco seis sete oito nove dez onze doze treze catorze/quatorze "
        "quinze dezesseis/dezasseis dezessete/dezassete dezoito dezenove/dezanove",
        "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
        {"cem/cento/centos/centas": 100, "duzentos/duzentas": 200, "trezentos/trezentas": 300}
        | {"quinhentos/quinhentas": 500},
    ),
}
_AND = {"en": "and", "de": "und", "fr": "et", "nl": "en", "es": "y", "pt": "e"}
_WORD = re.compile(r"[a-zß]+")
_ABBREVIATED_SCALES = ("mio", "mrd", "tsd", "mln")
_MOST_NUMBER_WORDS = 24


def readings(numeral: str, decimal_mark: str | None = None) -> list[Decimal]:
    """What a numeral can mean: two things for `1.250` unless the mark is known, and nothing for `1.2.3`."""
    found = readings_by_mark(numeral)
    if decimal_mark in found:
        return [found[decimal_mark]]
    return sorted(set(found.values()))


def readings_by_mark(numeral: str) -> dict[str, Decimal]:
    """The numeral's value under each decimal mark that fits it."""
    found = {}
    for mark, grouping in (".,", ",.") if len(numeral) <= LONGEST_NUMERAL else ():
        whole, _, fraction = numeral.partition(mark)
        whole = whole.replace(grouping, "_").replace(" ", "_").replace("'", "_") or "0"
        if (whole.isdecimal() or _GROUPED.fullmatch(whole)) and (fraction or "0").isdecimal():
            found[mark] = Decimal(f"{whole.replace('_', '')}.{fraction}")
    return found


def scale_after(text: str, end: int, language: str | None, *, money: bool = False) -> tuple[int, int]:
    """The factor of words such as "million" that follow a number, and where they end."""
    factor = 1
    for _ in range(2):  # "mil millones"
        match = _NEXT_WORD.match(text, end)
        if not match or not (step := _scale(match[1], language, money)):
            break
        factor, end, money = factor * step, match.end(), False
        if match[1] in _ABBREVIATED_SCALES and text.startswith(". ", end):
            end += 1
    return factor, end


def _scale(word: str, language: str | None, money: bool = False) -> int | None:
    if word in ("billion", "billions") and language in ("de", "fr"):
        return 10**12  # The long scale.
    if word == "mil" and language == "en":
        return _MONEY_SCALES[word] if money else None
    return _SCALES.get(word) or (_MONEY_SCALES.get(word) if money else None)


def scaled(number: Decimal, factor: int) -> Decimal:
    if factor == 1:
        return number
    product = _EXACT.multiply(number, factor)
    return Decimal(int(product)) if product == int(product) else _EXACT.normalize(product)


def spelled_numbers(text: str, language: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The start, end and value of each number written in words."""
    run: list[int] = []
    first = last = 0
    for match in _WORD.finditer(text, start, end):
        parts = _parts(match[0], language)
        if not parts:
            continue
        if run and not _continues(run, parts, text[last : match.start()], language):
            yield first, last, _total(run)
            run = []
        if not run:
            first = match.start()
        if language == "fr" and run[-1:] == [4] and parts == (20,):  # quatre-vingts
            run[-1] = 80
        else:
            run += parts
        last = match.end()
    if run:
        yield first, last, _total(run)


def _continues(run: list[int], parts: tuple[int, ...], gap: str, language: str) -> bool:
    """Whether a word extends a number, as in "twenty-one", or starts another, as in "two and three"."""
    gap, last, following = gap.strip(" \n-"), run[-1], parts[0]
    if len(run) > _MOST_NUMBER_WORDS or not (gap in ("", _AND[language]) or (gap == "," and last >= 1000)):
        return False
    if following == 100 or following >= 1000:
        return not gap and last != following
    if language == "fr" and ((last, following) == (4, 20) or (last in (60, 80) and following < 20)):
        return True  # quatre-vingts, soixante-douze
    if last >= 100:
        return following < last
    return following < 10 and (last >= 20 or (language == "fr" and last == 10)) and last % 10 == 0


def _total(parts: list[int]) -> int:
    groups = [0]
    for part in parts:
        if part == 100:
            groups[-1] = (groups[-1] or 1) * 100
        elif part >= 1000:
            smaller = 0
            while groups and groups[-1] < part:
                smaller += groups.pop()
            groups += [(smaller or 1) * part, 0]
        else:
            groups[-1] += part
    return sum(groups)


def _parts(word: str, language: str) -> tuple[int, ...]:
    """The values in one word; German and Dutch write a whole number as one."""
    values, piece = _lexicon(language)
    if word in values:
        return (values[word],)
    if language in ("en", "fr") or not piece.match(word):
        return ()
    pieces = piece.findall(word)
    if "".join(pieces) != word or _AND[language] in (pieces[0], pieces[-1]):
        return ()
    return tuple(values[name] for name in pieces if name in values)


@cache
def _lexicon(language: str) -> tuple[dict[str, int], re.Pattern[str]]:
    small, tens, others = _WORDS[language]
    spellings = {names: value for value, names in enumerate(small.split())}
    spellings |= {names: 10 * value for value, names in enumerate(tens.split(), 2)} | others
    values = {name: value for names, value in spellings.items() for name in names.split("/")}
    for name in _SCALES:
        is_word = len(name) > 4 or name == "lakh" or (name == "mil" and language in ("es", "pt"))
        if is_word and (factor := _scale(name, language)):
            values[name] = factor
    pieces = [] if language in ("en", "fr") else sorted([*values, _AND[language]], key=len, reverse=True)
    return values, re.compile("|".join(pieces))


@cache
def number_word_start(language: str) -> re.Pattern[str]:
    """Finds quickly where a number in words may begin."""
    names = [name for name, value in _lexicon(language)[0].items() if value <= 1000]
    by_initial = [
        f"{initial}(?<![a-z]{initial})(?:{'|'.join(name[1:] for name in group)})"
        for initial, group in groupby(sorted(names), key=lambda name: name[0])
    ]
    return re.compile("|".join(by_initial))
