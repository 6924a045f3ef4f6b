"""Finding a source's own wording in text that should only paraphrase it."""

import re
from collections.abc import Iterable, Iterator, Mapping

from loccit._corpus.quotes.marked import Marked, marked_in
from loccit._corpus.quotes.quotations import UNSPACED, is_passage, quotations_in, word_count
from loccit._corpus.quotes.texts import all_words
from loccit._evidence.quotes.folding import fold
from loccit._evidence.quotes.layout import hide_links
from loccit._evidence.quotes.markdown_texts import QuotableText, Quotation

# This many words in a row are the source's wording, whatever the punctuation and whether or not quoted.
RUN_WORDS = 10
_SHORTEST_CITABLE_WORDS = 5
_INSIDE_WORDS = re.compile(r"(?<=\w)-(?: *\n\s*)?(?=\w)|['\u2060]")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")

_Run = tuple[str, ...]


def _words(text: str) -> list[str]:
    """Words in a comment, or struck out, ship like any others."""
    return _WORD.findall(_INSIDE_WORDS.sub("", fold(hide_links(all_words(text)))))


def _runs(words: list[str]) -> Iterator[_Run]:
    return zip(*(words[offset:] for offset in range(RUN_WORDS)), strict=False)


class WordRuns:
    """The runs of words in some texts, to compare with sources of any size.

    `citable` are titles and names, which may be repeated word for word.
    """

    def __init__(self, texts: Mapping[str, str], citable: Iterable[str] = ()) -> None:
        phrases = sorted({" ".join(_words(phrase)) for phrase in citable}, key=len, reverse=True)
        self._texts = {}
        for name, text in texts.items():
            joined = f" {' '.join(_words(text))} "
            for phrase in phrases:
                # Blanking a short title everywhere would hide every sentence that uses its words.
                if len(phrase.split()) >= _SHORTEST_CITABLE_WORDS:
                    joined = joined.replace(f" {phrase} ", " | ")
            self._texts[name] = joined.split()
        self._runs = {run for words in self._texts.values() for run in _runs(words)}

    def shared_with(self, source: str) -> set[_Run]:
        return self._runs.intersection(_runs(_words(source)))

    def passages(self, runs: set[_Run]) -> Iterator[tuple[str, str]]:
        """Each longest passage made of `runs`, with the name of the text that holds it."""
        if not runs:
            return
        for name, words in self._texts.items():
            spans: list[list[int]] = []
            for at, run in enumerate(_runs(words)):
                if run in runs and spans and at < spans[-1][1]:
                    spans[-1][1] = at + RUN_WORDS
                elif run in runs:
                    spans.append([at, at + RUN_WORDS])
            for start, end in spans:
                if word_count(passage := " ".join(words[start:end])) >= RUN_WORDS:
                    yield name, passage


def quoted_passages(text: str) -> list[str]:
    return [quotation.text for quotation in quotations_in(text) if is_passage(quotation.text)]


def is_in(source: QuotableText, passage: Marked) -> bool:
    return any(source.find(Quotation(text)) for text in (passage.text, *passage.alternatives))


def unfounded(text: str, source: QuotableText) -> list[Marked]:
    """The marked passages of a reference or a distillation that its source does not hold."""
    return [passage for passage in marked_in(text) if not is_in(source, passage)]
