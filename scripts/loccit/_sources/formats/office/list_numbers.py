"""The numbers that word processors generate for lists and clauses, which files do not store as text."""

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x"}
_ROMAN |= {9: "ix", 5: "v", 4: "iv", 1: "i"}
#: Word's names for the styles that OpenDocument and HTML spell by their first number.
STYLE_OF_SAMPLE = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}


def list_number(number: int, style: str) -> str:
    """`number` in one of Word's styles. Unknown styles give plain digits."""
    if style == "none":
        return ""
    if not 0 < number < 4000 or not style.endswith(("Letter", "Roman")):
        return f"{number:02}" if style == "decimalZero" else str(number)
    text = ""
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        for value, letters in _ROMAN.items():
            text += letters * (number // value)
            number %= value
    return text.upper() if style.startswith("upper") else text
