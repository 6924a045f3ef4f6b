"""Which of six languages a text is in, and a plain form of it to match words against."""

import re
import unicodedata
from functools import cache

# Frequent words of each language, and words of its invoices, that the other five rarely use.
_TELLTALES = {
    "en": "the and of to with that this for by from shall are be on at it its has have will not or "
    "invoice due amount payment days within",
    "de": "der das und ist nicht mit von fur auf dem ein eine einer im zum zur wird sind bei nach bis vom "
    "sie wir am rechnung rechnungsdatum betrag betragt gesamtbetrag mwst tage tagen zahlbar fallig",
    "fr": "le les et est une du au aux pour dans sur par avec qui sont vous votre ce cette apres "
    "facture montant tva ttc jours echeance",
    "nl": "het een van voor met niet zijn op aan dat wordt bij uw naar wij deze binnen "
    "factuur factuurdatum factuurnummer bedrag bedraagt totaal btw dagen",
    "es": "el los las del y con una su sus al es hasta despues fecha factura importe plazo",
    "pt": "os do da dos das em uma com nao ao na pelo pela sao apos fatura pagamento prazo vencimento",
}
LANGUAGES = tuple(_TELLTALES)
_LANGUAGE_OF = {word: language for language, words in _TELLTALES.items() for word in words.split()}
_SAMPLE = 8_000
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOOKALIKES = {"’": "'", "‐": "-", "‑": "-", "−": "-"}
# The "com" of example.com is no Portuguese.
_WORD_OUTSIDE_ADDRESS = re.compile(r"(?<![.@\w])[a-z]+")
# The line of a form, on which a value is written. Underscores inside a name are none.
_BLANK_LINE = re.compile(r"(?<!\w)_+(?=[^\W_])|(?<=[^\W_])_+(?!\w)")
_CLEAR_LEAD = 1.5


def fold(text: str) -> str:
    """`text` in lower case without accents, character for character, so that offsets carry over."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda match: _fold_character(match[0]), text)
    if "_" in text:
        text = _BLANK_LINE.sub(lambda match: " " * len(match[0]), text)
    return text.lower()


@cache
def _fold_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "No":  # A footnote mark or an exponent is no further digit.
        return "^"
    base, *rest = list(unicodedata.normalize("NFKD", character))
    if base.isascii() and all(map(unicodedata.combining, rest)):
        return base
    return _LOOKALIKES.get(character, character.lower()[0])


def shape_of(text: str) -> str:
    """`text` with every cased letter as an ASCII letter of the same case, character for character."""
    return text if text.isascii() else _NOT_ASCII.sub(lambda match: _shape_character(match[0]), text)


@cache
def _shape_character(character: str) -> str:
    plain = _fold_character(character)
    if character.isupper():
        return plain.upper() if plain.isascii() else "X"
    is_letter = character.islower() or unicodedata.combining(character)
    if is_letter and not plain.isascii():
        return "x"
    return "-" if character == "–" else plain


def language_of(folded: str) -> str | None:
    """The language that clearly leads at the start of a folded text, or None."""
    counts = dict.fromkeys(LANGUAGES, 0)
    for word in _WORD_OUTSIDE_ADDRESS.findall(folded[:_SAMPLE]):
        if word in _LANGUAGE_OF:
            counts[_LANGUAGE_OF[word]] += 1
    first, second, *_ = sorted(counts, key=counts.__getitem__, reverse=True)
    return first if counts[first] > _CLEAR_LEAD * counts[second] else None
