"""Code's checks of one statement."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from loccit._answers.check.records import Cited, Evidence, Statement
from loccit._answers.check.rules.locators import Locator, locate, locators_in
from loccit._answers.check.rules.naming import Named, Names
from loccit._answers.check.rules.quotations import Quotation, left_out, places_of, quotations_in
from loccit._answers.check.rules.symbols import BACKTICKED, Symbols
from loccit._answers.check.rules.working import gives, workings_in
from loccit._answers.check.sources import Sources, evidence_at
from loccit._evidence.finding import Finding
from loccit._evidence.quotes.finder import find_quote
from loccit._evidence.sentences import sentence_around
from loccit._evidence.values.figures import Figure, figures_in, likeliest_first, states, where_stated
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import NOT_LIVE
from loccit._store.markdown import one_line, shorten

_SHOWN = 200
_SENTENCE_REACH = 300
# Looking for the nearest wording is slow, so it is tried in the files that share most of the quote's words.
_FILES_TRIED = 2
# To call a figure absent, code reads every value of the text. In more text than this, the judge decides.
_MOST_PARSED = 3_000_000


@dataclass
class Findings:
    """What code made of a statement."""

    named: Named
    found: list[Finding] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    # The places of `rests_on` that exist.
    places: list[tuple[Volume, Span]] = field(default_factory=list)
    # Whether it has a figure, quotation or citation, which a heading or an opinion would not need.
    is_specific: bool = False

    def add(self, check: str, volume: Volume | None, message: str) -> None:
        self.found.append(Finding.error(check, volume.path if volume else "", message))


class Rules:
    def __init__(self, sources: Sources) -> None:
        self.names = Names(sources)
        self._sources = sources
        self._symbols = Symbols(sources)

    def check(self, statement: Statement, also: Sequence[str] = (), workings: Sequence[str] = ()) -> Findings:
        """`also` are files that a judge took the statement to be about, and `workings` are the judge's."""
        if statement.is_letterhead:
            return Findings(Named())
        text, volumes = statement.text, self._sources.volumes
        cited = tuple(dict.fromkeys(place.path for place in statement.rests_on))
        named = Named(cited, by_file=True) if cited else self.names.named_in(text)
        if named.paths and not named.by_file:
            named = Named(tuple(dict.fromkeys([*named.paths, *also])))
        result = Findings(named, self._symbols.findings(text))
        for place in statement.rests_on:
            self._check_cited(place, result)
        for name in self.names.unknown_files_in(BACKTICKED.sub("", text)):
            result.add(
                "attribution", None, f"{name} is not among the sources. Add it, or name the right one."
            )
        quotations = quotations_in(BACKTICKED.sub(lambda match: " " * len(match[0]), text))
        own_words = _blanked(text, [quotation.span for quotation in quotations])
        locators = locators_in(own_words)
        figures = self._figures(own_words, locators)
        result.is_specific = bool(
            quotations or locators or figures or (cited and not statement.cites_nothing)
        )
        if any(path not in volumes for path in named.paths):
            return result
        scope = [volumes[path] for path in named.paths or volumes]
        quoted = [self._check_quotation(quotation, own_words, scope, result) for quotation in quotations]
        stated = self._check_figures(figures, scope, [*workings_in(text), *workings], result)
        if len(scope) == 1:
            # A defined term is used all through a document.
            passages = [at for q, at in zip(quotations, quoted, strict=True) if at and not q.text.istitle()]
            _check_locators(scope[0], locators, passages, stated, result)
        return result

    def _figures(self, own_words: str, locators: list[Locator]) -> list[Figure]:
        text = BACKTICKED.sub(" ", _blanked(own_words, [locator.span for locator in locators]))
        for written, _ in self.names.files_in(text):
            text = text.replace(written, " ")
        # A lead-in such as "in 100 words:" counts the draft's own contents.
        is_lead_in = text.rstrip("*_ ").endswith(":")
        return [figure for figure in figures_in(text) if not (is_lead_in and figure.kind == "count")]

    def _check_cited(self, cited: Cited, result: Findings) -> None:
        volume = self._sources.volumes.get(cited.path)
        if not volume:
            if cited.path not in self._sources.unreadable:
                result.add("attribution", None, f"{cited.path} is not among the sources.")
            return
        document = volume.document
        place = document.locate(cited.loc) if cited.loc else Span(0, len(document.text))
        if not place:
            result.add("locator", volume, f"{cited.path} has no {cited.loc}. Cite a place that it has.")
        if cited.quote:
            there = places_of(document, cited.quote, place)
            found = there or places_of(document, cited.quote)
            if not found:
                self._report_missing(cited.quote, [volume], result)
                return
            spans = [Span(pieces[0].start, pieces[-1].end) for pieces in found]
            place = next((span for span in spans if document.is_live(span)), spans[0])
            if not there:
                result.add("locator", volume, f"the quote is at {document.cite(place)}, not at {cited.loc}.")
            result.evidence.append(evidence_at(volume, place))
            result.found += dead_text(volume, place)
        if place:
            result.places.append((volume, place))

    def _check_quotation(
        self, quotation: Quotation, own_words: str, scope: list[Volume], result: Findings
    ) -> list[Span]:
        """The places in `scope` that have it."""
        places = [(v, pieces) for v in scope for pieces in places_of(v.document, quotation.text)]
        if not places:
            self._report_missing(quotation.text, scope, result)
            return []

        def faults(place: tuple[Volume, list[Span]]) -> list[Finding]:
            volume, pieces = place
            found = [finding for piece in pieces for finding in dead_text(volume, piece)][:1]
            if dropped := left_out(volume.document, pieces, own_words):
                span = sentence_around(volume.document.text, _over(pieces), _SENTENCE_REACH)
                message = f'the quote leaves out "{dropped}". {_wording_at(volume, span)}'
                found.append(Finding.error("clipped", volume.path, message))
            return found

        volume, pieces = min(places, key=lambda place: len(faults(place)))
        result.found += faults((volume, pieces))
        result.evidence.append(evidence_at(volume, _over(pieces)))
        return [_over(pieces) for _, pieces in places]

    def _report_missing(self, quote: str, scope: list[Volume], result: Findings) -> None:
        shown = shorten(one_line(quote), _SHOWN)
        for other in self._outside(scope):
            if places := places_of(other.document, quote):
                found = evidence_at(other, _over(places[0]))
                result.evidence.append(found)
                message = f'"{shown}" is in {other.path} ({found.citation}), not in {_listed(scope)}.'
                result.add("attribution", other, message)
                return
        message = f'"{shown}" is in no source{self._caveat()}.'
        words = quote.split()
        likely = sorted(scope, key=lambda volume: -sum(word in volume.document.text for word in words))
        for volume in likely[:_FILES_TRIED]:
            if (match := find_quote(volume.document, quote)).nearest:
                nearest = shorten(match.nearest or "", 2 * _SHOWN)
                result.add(
                    "quote", volume, f'{message} {volume.path} ({match.nearest_citation}) has "{nearest}"'
                )
                return
        result.add("quote", None, f"{message} Copy the source's wording, or drop the quotation marks.")

    def _check_figures(
        self, figures: list[Figure], scope: list[Volume], workings: list[str], result: Findings
    ) -> list[Figure]:
        """The figures that the sources have."""
        if result.places:
            spans = [
                (v, sentence_around(v.document.text, span, _SENTENCE_REACH)) for v, span in result.places
            ]
            where = ", ".join(f"{v.path} ({v.document.cite(span)})" for v, span in result.places[:3])
        else:
            spans = [(volume, Span(0, len(volume.document.text))) for volume in scope]
            where = _listed(scope) if result.named.paths else f"any source{self._caveat()}"
        texts = [volume.document.live_text[start:end] for volume, (start, end) in spans]
        stated, is_too_long = [], sum(map(len, texts)) > _MOST_PARSED
        for figure in figures:
            as_written_first = sorted(texts, key=lambda text: figure.text not in text)
            if any(where_stated(text, figure) for text in as_written_first):
                stated.append(figure)
            elif is_too_long:
                continue
            elif any(states(text, figure) for text in likeliest_first(texts, figure)):
                stated.append(figure)
            elif not any(gives(working, figure, "\n".join(texts)) for working in workings):
                self._report_unstated(figure, spans, where, result)
        return stated

    def _report_unstated(
        self, figure: Figure, spans: list[tuple[Volume, Span]], where: str, result: Findings
    ) -> None:
        for volume, span in spans:
            if volume.document.marks and (at := where_stated(volume.words(span), figure)):
                result.found += dead_text(volume, Span(span.start + at.start, span.start + at.end))
        scope = [volume for volume, _ in spans]
        message = f"{one_line(figure.text)} is not in {where}. Correct it, or show how it is worked out."
        result.add("value", scope[0] if len(scope) == 1 else None, message)
        # Any contract has "30 days", so only an amount or a date points to another document.
        others = self._outside(scope) if figure.kind in ("money", "date") else []
        holders = [(v, at) for v in others if (at := where_stated(v.document.live_text, figure))]
        if len(holders) == 1:
            [(other, at)] = holders
            place = f"{other.path} ({other.document.cite(at)})"
            result.add("attribution", other, f"{one_line(figure.text)} is in {place}, not in {where}.")

    def _outside(self, scope: list[Volume]) -> list[Volume]:
        paths = {volume.path for volume in scope}
        return [volume for path, volume in self._sources.volumes.items() if path not in paths]

    def _caveat(self) -> str:
        return " that could be read" if self._sources.gaps() else ""


def dead_text(volume: Volume, span: Span) -> list[Finding]:
    kinds = [kind for kind in volume.document.marked(span) if kind in NOT_LIVE]
    if not kinds:
        return []
    words = shorten(one_line(volume.words(span)), _SHOWN)
    place = f"{volume.path} ({volume.document.cite(span)})"
    message = f'"{words}" in {place} is {" and ".join(kinds)} text, which the document does not say.'
    return [Finding.error("dead_text", volume.path, message)]


def _check_locators(
    volume: Volume, locators: list[Locator], quoted: list[list[Span]], figures: list[Figure], result: Findings
) -> None:
    document, spans, is_known = volume.document, list[Span](), bool(locators)
    for locator in locators:
        place = locate(document, locator)
        if not place.exists and not document.unread:
            result.add("locator", volume, f"{volume.path} has no {locator.text}. Cite a place that it has.")
        spans += place.spans
        is_known = is_known and bool(place.spans) and locator.must_hold_it
    if not is_known:
        return
    # A statement may draw on other places too, so the cited one is wrong only if it holds nothing of it.
    amounts = [figure for figure in figures if figure.kind in ("money", "duration", "percentage")]
    holds_words = any(a.start < b.end and b.start < a.end for places in quoted for a in places for b in spans)
    if holds_words or any(states(volume.words(span), figure) for span in spans for figure in amounts):
        return
    cited = " and ".join(locator.text for locator in locators)
    if quoted:
        message = f"the quoted words are not in {cited}. {_wording_at(volume, quoted[0][0])}"
        result.add("locator", volume, message)
    elif amounts:
        result.add("locator", volume, f"{one_line(amounts[0].text)} is in {volume.path}, but not in {cited}.")


def _wording_at(volume: Volume, span: Span) -> str:
    found = evidence_at(volume, span)
    return f'{found.path} ({found.citation}) has "{shorten(found.quote, 2 * _SHOWN)}"'


def _over(pieces: list[Span]) -> Span:
    return Span(pieces[0].start, pieces[-1].end)


def _listed(volumes: list[Volume]) -> str:
    return " or ".join(volume.path for volume in volumes)


def _blanked(text: str, spans: list[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
