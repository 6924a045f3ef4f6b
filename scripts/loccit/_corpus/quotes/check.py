"""The quote checker: a verdict on every quotation in a draft."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from loccit._corpus.library.catalogue import Catalogue
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.lenses import lens_files, lens_path
from loccit._corpus.quotes.attribution import SourceNames
from loccit._corpus.quotes.marked import marked_in
from loccit._corpus.quotes.omissions import caution_about
from loccit._corpus.quotes.quotations import DraftQuotation, is_passage, quotations_in, single_quoted_in
from loccit._corpus.quotes.report import QuoteReport, QuoteResult
from loccit._corpus.quotes.sieve import Probe
from loccit._corpus.quotes.texts import (
    BREAK,
    SearchedText,
    corpus_text,
    marked_only,
    running_text,
    without_notes,
)
from loccit._errors import InputError
from loccit._evidence.quotes.markdown_texts import QuotableText, Quotation, longest_opening
from loccit._evidence.quotes.nearest import find_nearest
from loccit._evidence.quotes.text_search import Quote
from loccit._sources.document import Span
from loccit._store.markdown import one_line, shorten

MAX_DRAFT_CHARACTERS = 2_000_000
_LONGEST = 600
_LONGEST_BLOCKQUOTE = 20_000
_SHORTEST_HALF = 20
_MOST_NAMED = 3
# The nearest passage is sought in this many texts, and shown if it is this alike, out of 100.
_NEAREST_TEXTS = 3
_LEAST_LIKENESS = 60
_WORD_JOINER = "\u2060"
_LAYER_FIX = {
    "project": "These are a reference's words, not the source's. Paraphrase, or quote the converted source.",
    "app": "These words are the distiller's, or unmarked. Paraphrase, or quote a [V] or blockquoted passage.",
}


def check_draft(
    draft: str, corpus: Corpus | None, inputs: Sequence[Path], *, everything: bool = False
) -> QuoteReport:
    """With no corpus, or with `everything`, a quotation is checked even if its sentence names no source."""
    if len(draft) > MAX_DRAFT_CHARACTERS:
        raise InputError(f"The draft is over {MAX_DRAFT_CHARACTERS:,} characters long. Check it in parts.")
    report = QuoteReport(corpus.mode if corpus else "inputs")
    checker = _Checker(corpus, [_input_text(path, report) for path in inputs])
    for quotation in quotations_in(draft):
        text = one_line(quotation.text)
        if not is_passage(text):
            continue
        longest = _LONGEST_BLOCKQUOTE if quotation.block else _LONGEST
        if len(text) > longest:
            reason = f"over {longest:,} characters; set it as blockquotes, or shorten it"
            report.not_checked.append({"line": quotation.line, "quote": text, "reason": reason})
        elif verdict := checker.judge(quotation, unattributed_too=everything or not corpus):
            report.results.append({"line": quotation.line, "quote": text, **verdict})
        else:
            report.not_checked.append({"line": quotation.line, "quote": text, "reason": "unattributed"})
    for quotation in single_quoted_in(draft):
        if is_passage(text := one_line(quotation.text)):
            reason = "single quotation marks; use double ones"
            report.not_checked.append({"line": quotation.line, "quote": text, "reason": reason})
    return report


def _input_text(path: Path, report: QuoteReport) -> SearchedText:
    from loccit._sources.read import read_document

    document = read_document(path)
    if document.unread:
        places = shorten(", ".join(gap.loc for gap in document.unread), 200)
        report.warnings.append(f"{path}: {places} could not be read, so a quotation from there is not found.")
    return SearchedText(str(path), None, partial(QuotableText.of, running_text(document)), document)


class _Checker:
    def __init__(self, corpus: Corpus | None, inputs: list[SearchedText]) -> None:
        self._corpus, self._inputs = corpus, inputs
        self._sources = Catalogue(corpus).sources if corpus else {}
        self._names = SourceNames(self._sources.values())
        # What makes a quotation `ok`, and what makes it only `LAYER`.
        self._authorities: list[SearchedText] = []
        self._layers: list[SearchedText] = []
        if corpus:
            self._add_texts(corpus)

    def _add_texts(self, corpus: Corpus) -> None:
        for source in self._sources.values():
            for layer, path in source.files.items():
                text = corpus_text(corpus, path, source.slug, without_notes)
                if corpus.mode == "app":
                    # An app has no sources: what its distillations mark as verbatim stands in for them.
                    self._authorities.append(corpus_text(corpus, path, source.slug, marked_only))
                    self._layers.append(text)
                elif layer == "converted":
                    self._authorities.append(text)
                else:
                    self._layers.append(text)

    def judge(self, quotation: DraftQuotation, *, unattributed_too: bool) -> QuoteResult | None:
        named = self._names.named_in(quotation.sentence)
        wanted = Quotation(quotation.text)
        credited = self._names.credited(quotation)
        verdict: QuoteResult = {"attributed": bool(named), "named": credited or named}
        if found := self._in_inputs(quotation.text, wanted):
            return {"status": "input", **verdict, **found}
        if not (named or unattributed_too):
            return None
        first = [text for text in self._authorities if text.source in (credited or named)]
        others = [text for text in self._authorities if text.source not in (credited or named)]
        if found := self._find(wanted, first):
            return {"status": "ok", **verdict, **found}
        if found := self._find(wanted, others):
            return {"status": "ok", **verdict, **found, **self._wrong_author(found["source"], credited)}
        if self._corpus and (found := self._find(wanted, self._layers)):
            fix = _LAYER_FIX[self._corpus.mode] + self._unconfirmable([found["source"]])
            near = self._nearest(wanted, [t for t in self._authorities if t.source == found["source"]])
            return {"status": "LAYER", **verdict, **found, **near, "fix": fix}
        missing: QuoteResult = {"status": "MISSING", **verdict}
        candidates = first or self._inputs
        # How far it holds in the source that it is given to says most; failing that, how far anywhere.
        for searched in ([*first, *self._inputs], others):
            if opening := longest_opening(wanted, (text.quotable for text in searched)):
                holder = searched[opening.source]
                missing |= {"closest": opening.text, "where": _address(holder, opening.span)}
                candidates = list({text.path: text for text in (holder, *candidates)}.values())
                break
        fix = "Copy the source's wording, or paraphrase without quotation marks."
        advice = self._unconfirmable(credited or named) or self._in_lens(wanted)
        return {**missing, **self._nearest(wanted, candidates), "fix": fix + advice}

    def _in_inputs(self, text: str, wanted: Quotation) -> QuoteResult | None:
        if found := self._find(wanted, self._inputs):
            return found
        for held in self._inputs:
            # The matcher for documents also knows a PDF's word spacing and page furniture.
            if held.document and held.document.kind == "pdf":
                from loccit._evidence.quotes.finder import find_live_quote

                if (match := find_live_quote(held.document, text.strip(" .,;:"))).found:
                    return {"where": f"{held.path} ({match.citation})"}
        return None

    def _find(self, wanted: Quotation, texts: Sequence[SearchedText]) -> QuoteResult | None:
        probe = Probe(wanted)
        for text in texts:
            if text.may_hold(probe) and (span := text.quotable.find(wanted)):
                found: QuoteResult = {"where": _address(text, span)}
                if text.source:
                    found["source"] = text.source
                if caution := caution_about(wanted, text.quotable, span) or self._borrowed_marker(text, span):
                    found["caution"] = caution
                return found
        return None

    def _borrowed_marker(self, text: SearchedText, span: Span) -> str | None:
        if not (self._corpus and self._corpus.mode == "app" and text in self._authorities):
            return None
        line, words = text.quotable.line_of(span.start), text.quotable.text[span.start : span.end]
        holders = [m for m in marked_in(self._corpus.text(text.path)) if m.line == line and words in m.text]
        if holders and not any(passage.claimed for passage in holders):
            return (
                "that line's [V] marks another sentence, so these words may be the distiller's. Paraphrase."
            )
        return None

    def _wrong_author(self, holder: str, credited: list[str]) -> QuoteResult:
        if not credited:
            return {}
        given = "; ".join(self._sources[slug].label for slug in credited[:_MOST_NAMED])
        fix = f"These words are from {self._sources[holder].label}, but the draft gives them to {given}."
        return {"misattributed": True, "fix": f"{fix} Name the right source."}

    def _unconfirmable(self, slugs: Sequence[str]) -> str:
        held = {text.source for text in self._authorities}
        if not self._corpus or not slugs or held & set(slugs):
            return ""
        if self._corpus.mode == "app":
            return f" This app holds no distillation of {slugs[0]}."
        return f" {slugs[0]} has no converted text here; if you have its original, pass that as --input."

    def _in_lens(self, wanted: Quotation) -> str:
        if not self._corpus:
            return ""
        for slug in lens_files(self._corpus):
            if corpus_text(self._corpus, lens_path(slug), None, without_notes).quotable.find(wanted):
                return f" The words are in {lens_path(slug)}; to quote the lens itself, pass it as --input."
        return ""

    def _nearest(self, wanted: Quotation, texts: Sequence[SearchedText]) -> QuoteResult:
        from rapidfuzz.fuzz import partial_ratio

        candidates = []
        for text in texts[:_NEAREST_TEXTS]:
            piece = next((p for p in wanted.pieces if not any(text.quotable.find_all(p))), wanted.unsplit)
            if span := _nearest_span(text.quotable, piece):
                # Separate marked passages must not read as one.
                passages = text.quotable.text[span.start : span.end].split(BREAK.strip())
                words = " … ".join(filter(None, map(one_line, passages))).replace(_WORD_JOINER, "")
                candidates.append(
                    (partial_ratio(piece.text.lower(), words.lower()), words, _address(text, span))
                )
        likeness, words, address = max(candidates, default=(0, "", ""))
        return {"nearest": f'"{words}" at {address}'} if likeness >= _LEAST_LIKENESS else {}


def _nearest_span(source: QuotableText, piece: Quote) -> Span | None:
    """One slip leaves half of a quotation intact, and finding that half spares a search of the whole book."""
    middle = len(piece.letters) // 2
    if middle < _SHORTEST_HALF:
        return find_nearest(source, piece, None)
    for half in (piece.letters[:middle], piece.letters[middle:]):
        if (hit := source.letters.find(half)) >= 0:
            at, reach = source.offset_of(hit), 2 * len(piece.text)
            start = max(0, at - reach)
            span = find_nearest(QuotableText.of(source.text[start : at + reach]), piece, None)
            return span and Span(start + span.start, start + span.end)
    return find_nearest(source, piece, None)


def _address(text: SearchedText, span: Span) -> str:
    if text.document and text.document.kind != "text":
        return f"{text.path} ({text.document.cite(span)})"
    return f"{text.path}:{text.quotable.line_of(span.start)}"
