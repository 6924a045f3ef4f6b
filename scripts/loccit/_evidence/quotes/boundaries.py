"""Where a quote may begin and end: never inside a word, a number, a range or an operator."""

import re

from loccit._evidence.quotes.folding import shape
from loccit._sources.document import Span

_CONTEXT = 24
_CURRENCY = "[$€£¥₹]?"
# The dash of a range. At a line's end, it must not be that of a page number such as -2-.
_THROUGH = r"(?: ?[-–] ?|(?<!-[0-9])(?<!-[0-9]{2})[-–] *\n *|[—~〜])"
# As shapes, in which an accent is an M: millón, milhões.
_MAGNITUDE = (
    r"(?:(?:hundred|thousand|[mb]illion|trillion|milliard|mio|mrd|mln|bn|tsd|lakh|crore|per ?cent|prozent)"
    r"(?:s|en|e)?|milloM?n(?:es)?|[mb]ilh(?:aMo|oMes)|milion[ei]|miliard[oi]|milj(?:oe?n|ard)(?:er)?)\b"
)
_WITH_UNIT = r"[0-9] ?(?!(?:and|or)\b)[a-z]{1,5}"
_AREA_OR_VOLUME = re.compile(r"[0-9] ?(?:[mcdk]?m|ft|in|yd|mi)\Z")
_SUM_OF_MONEY = re.compile(
    r"(?:[$€£¥₹]|\b(?:EUR|USD|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN))\s?(?!10\Z)\d[\d.,'\s]*\Z"
)
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SCALES = "hundred|thousand|[mb]illion"
_NUMBER_WORD_NEXT = re.compile(rf"\s?(?:{_ONES}|{_TENS}|{_SCALES})\b", re.IGNORECASE)
# With \0 at the position: two| thousand, twenty |five, hundred |fifty.
_IN_SPELLED_NUMBER = re.compile(
    rf"\b(?:(?:{_ONES}|{_TENS}|{_SCALES}|ten|eleven|twelve|[a-z]+teen)(?:\0\s|\s\0)(?:{_SCALES})"
    rf"|(?:{_TENS}|{_SCALES})(?:\0\s|\s\0)(?:{_ONES})|(?:{_SCALES})(?:\0\s|\s\0)(?:{_TENS}))\b",
    re.IGNORECASE,
)
# Accountants write a loss as (4,000) or 4,000-. A bare (4) is a list's number, or repeats a word.
_AMOUNT = r"[0-9]{1,3}(?:[.,][0-9]{2,3})+"
# Nearly every quote begins and ends at one of these, which two characters each side are enough to show.
_PLAIN_BREAK = re.compile(r"[A-Za-z.,;:][ \n]..|.[A-Za-z.,;:)][ \n].|.[A-Za-z][.,;:][ \n]", re.DOTALL)
# PDFs often lose the space after a clause's number: "12.1The parties".
_CLAUSE_TEXT = re.compile(r"(?<=\d)[A-Z][a-z]{2}")
# A dash that leads into a list, "trainers should ask-", breaks no word. After a prefix it may: "non-".
_PREFIX = "anti|co|contra|counter|de|dis|ex|il|im|in|ir|mis|no|non|not|post|pre|pseudo|quasi|re|semi|sub|un"
_LEAD_IN = re.compile(rf"(?:\b(?!(?:{_PREFIX})-)[a-z]{{2,}}|[a-z]{{8}})- *\n\s*\n\s*\Z")
# A capital A or N may be all that negates its word: Atypical, Never.
_FIRST_LETTER_MISSED = re.compile(r"(?<=[B-MO-Z])[a-z]{2}")
_LAST_LETTER_MISSED = re.compile(r"(?<=[a-z]{4})[a-z]\b|(?<=[a-z]{3}\.\s[A-Z])[a-z]+")
_INSIDE_NAME = re.compile(r"(?<=\w)\w", re.ASCII)

# What stands before and after a position that would cut something in two, as patterns over shapes.
_CUTS = [
    (re.compile(rf"(?:{before})\Z"), re.compile(after))
    for before, after in (
        # Words: un|lawful, non-|exclusive, is_|valid, can|'t, algo-|rithm over two lines, 不|合法
        ("[a-z0-9M]", "[a-z0-9]"),
        (".", "M"),
        (r"[a-z0-9M](?:-|_+)|[a-zM]- *\n[\s>#]*", "[a-z]"),
        ("[a-z0-9M]_+", "[0-9]"),
        ("[a-z0-9M]", r"(?:-|_+)[a-z0-9]|- *\n[\s>#]*[a-z0-9]"),
        ("n", r"'t\b"),
        ("n'", r"t\b"),
        ("X", "[UN]"),
        # Numbers: 4|,000, 12:|30, 14 |000, 10|², 40|%, 5| million, $5| M, 三|十
        ("[0-9]", rf"[.,:/'^][0-9]|\^-| ?[%‰]|\s{{1,8}}{_MAGNITUDE}| ?N| [0-9]/[0-9]"),
        ("[$€£¥₹][0-9][0-9.,]*", r" [kmb]\b(?![./-]\w)"),
        (r"[0-9][.,:/'^]|(?<![a-zMUNX.)])\.|[0-9]\^-?", "[0-9]"),
        (r"(?<![0-9.,:/-])[0-9]{1,3}", " [0-9]{3}(?![0-9])"),
        (r"(?<![0-9.,:/-])[0-9]{1,3} ", "[0-9]{3}(?![0-9])"),
        ("[0-9] ", "[0-9]/[0-9](?![0-9/])"),
        ("N", "N"),
        # Units: 5 mg|/kg, 5 mg/|kg
        (_WITH_UNIT, "/[a-z0-9]"),
        (f"{_WITH_UNIT}/", "[a-z0-9]"),
        # Ranges and signs: 10|-20, 10 - |20, -|5, -$|5, <|5, ≥ |5, (|4,000)
        ("[0-9]%?", f"{_THROUGH}{_CURRENCY}[0-9]"),
        (f"[0-9]%?{_THROUGH}{_CURRENCY}", rf"{_CURRENCY}[0-9]"),
        (rf"(?:(?<!-)-|(?<![a-z])–|[±<≤≥]|(?<![^ (])>){_CURRENCY}", rf"{_CURRENCY}\.?[0-9]"),
        (r"[±<≤≥] ", rf"{_CURRENCY}\.?[0-9]"),
        (r"\(", rf"{_AMOUNT}\)"),
        (rf"\({_AMOUNT}", r"\)"),
        (_AMOUNT, r"-(?![^\s|;])"),
        # Operators: !|=, &|&, -|>, !|ready
        ("[-+*/%&|^<>=!:~]", "="),
        ("[-=]", ">"),
        *((re.escape(sign), re.escape(sign)) for sign in "&|+-<>"),
        (r"(?<![^ \n(=&|])[!¬]", r"[a-z_(]"),
    )
]


def cuts(text: str, position: int) -> bool:
    """Whether `position` lies inside something that must be quoted whole."""
    if position <= 0 or position >= len(text):
        return False
    if _NUMBER_WORD_NEXT.match(text, position) and _IN_SPELLED_NUMBER.search(
        f"{text[max(0, position - _CONTEXT) : position]}\0{text[position : position + _CONTEXT]}"
    ):
        return True
    if _PLAIN_BREAK.fullmatch(text[position - 2 : position + 2]):
        return False
    if text[position].isupper() and _LEAD_IN.search(text, max(0, position - _CONTEXT), position):
        return False
    before = shape(text[max(0, position - _CONTEXT) : position]).replace("**", "")
    if text[position] in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻":
        # After a number or a length it is a power; after a word or a sum of money, a footnote.
        if _SUM_OF_MONEY.search(text, max(0, position - _CONTEXT), position):
            return False
        return before[-1:].isdigit() or (text[position] in "²³" and bool(_AREA_OR_VOLUME.search(before)))
    after = shape(text[position : position + _CONTEXT]).replace("**", "")
    if _CLAUSE_TEXT.match(text, position):
        after = " " + after
    return any(right.match(after) and left.search(before) for left, right in _CUTS)


def cuts_name(text: str, position: int) -> bool:
    """Whether `position` lies inside a name from code, in which an underscore is no emphasis."""
    return bool(_INSIDE_NAME.match(text, position))


def cuts_code(text: str, position: int) -> bool:
    """As `cuts`, for source code, in which nothing wraps from one line to the next."""
    before = text[max(0, position - _CONTEXT) : position].rpartition("\n")[2]
    after = text[position : position + _CONTEXT].partition("\n")[0]
    return cuts_name(text, position) or cuts(before + after, len(before))


def mend_start(text: str, start: int) -> int:
    """Where a selection began, if it slipped past its first capital: "[C]ompany will"."""
    return start - 1 if _FIRST_LETTER_MISSED.match(text, start) else start


def mend_end(text: str, end: int) -> int:
    """The end of the last word, if a selection stopped one letter short or one letter into a sentence."""
    rest = _LAST_LETTER_MISSED.match(text, end)
    return rest.end() if rest else end


def whole_span(text: str, span: Span) -> Span:
    """`span`, widened until a quote of it cuts nothing in two."""
    start, end = span
    while cuts(text, start):
        start -= 1
    while cuts(text, end):
        end += 1
    return Span(start, end)
