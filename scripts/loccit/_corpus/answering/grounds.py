"""What an answer's statements are checked against, and which source each of them names."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from loccit._answers.check.checker import Checked, Cited, Sources, Statement, check_by_code
from loccit._answers.check.rules.locators import Locator, locators_in
from loccit._answers.check.rules.naming import Names
from loccit._corpus.library.catalogue import Catalogue, CorpusSource
from loccit._corpus.quotes.attribution import SourceNames
from loccit._corpus.quotes.quotations import MARKER
from loccit._corpus.quotes.source_document import name_of, source_document
from loccit._errors import InputError
from loccit._evidence.finding import Finding
from loccit._sources.document import Document
from loccit._store.markdown import one_line

_SHORT_PAGE = re.compile(r"\bp(?=\d+ ¶)")
_CITED_AS = {
    "line": r"\b(?:L|lines? )",
    "page": r"\b(?:pp?\.? ?|pages? )",
    "paragraph": "¶ ?",
    "clause": r"(?:§|\(|, |\b(?:ch|chapter|sec|section|cl|clause|art|article)s?\.?) ?",
}


class Grounds:
    """A project's converted sources or an app's distillations, and the user's own `inputs`.

    They are those that were `read` and those that the draft names; with neither, all.
    """

    def __init__(
        self, catalogue: Catalogue, draft: str, read: Collection[str], inputs: Mapping[str, Document]
    ) -> None:
        self._corpus, self._inputs = catalogue.corpus, inputs
        self._names = SourceNames(catalogue.sources.values())
        by_file = [slug for slug in catalogue.sources if name_of(slug) in draft]
        wanted = {*read, *by_file, *self._names.named_in(draft, certainly=True)}
        self.chosen = {
            slug: source
            for slug, source in catalogue.sources.items()
            if slug in wanted or (source.files and not wanted)
        }
        texts = {name_of(slug): self._text_of(source) for slug, source in self.chosen.items()}
        documents = {name: source_document(text) for name, text in texts.items() if text}
        if not (documents or inputs):
            raise InputError(
                f"{self._corpus.root} holds no text of {', '.join(self.chosen) or 'any source'}, so there is "
                "nothing to check against. Ingest the source, or pass its original as --input."
            )
        absent = {name: "its text is not in this corpus" for name, text in texts.items() if not text}
        self.sources = replace(Sources.of_documents({**documents, **inputs}), unreadable=absent)
        self._files = Names(self.sources)

    def _text_of(self, source: CorpusSource) -> str:
        is_app = self._corpus.mode == "app"
        paths = [path for layer, path in source.files.items() if is_app or layer == "converted"]
        return "\n".join(map(self._corpus.text, paths))

    def bound(self, statement: Statement, owner: str | None = None) -> Statement:
        """The statement as the checker takes it. It stands or falls by `owner`, or the sources it names."""
        slugs = [owner] if owner else self._names.named_in(statement.text, certainly=True)
        around = self._names.named_in(statement.context, certainly=True)
        meant = [self.chosen[slug] for slug in dict.fromkeys([*slugs, *around]) if slug in self.chosen]
        text = one_line(_SHORT_PAGE.sub("p. ", MARKER.sub("", statement.text)))
        for source in meant:
            # A work's year is the catalogue's word, and need not stand in its text.
            if year := re.escape(str(source.entry.get("year") or "")):
                text = re.sub(rf" ?\({year}\)|(?<=\(){year}, |,? {year}(?=(?:[,;:][^()]*)?\))", "", text)
        key = [f"{name_of(source.slug)} is {source.label}." for source in meant]
        statement = replace(statement, text=text, context="\n".join([*key, statement.context]).strip())
        if not slugs or statement.is_heading or text.endswith("?"):
            return statement
        files = [path for _, paths in self._files.files_in(text) for path in paths]
        names = dict.fromkeys([*(files or map(name_of, slugs)), *self._inputs])
        return replace(statement, rests_on=tuple(map(Cited, names)))

    def with_locators_checked(self, statements: list[Checked]) -> Iterator[Checked]:
        """The checker places a locator only in a statement's one document, by that document's numbering."""
        for checked in statements:
            statement = checked.statement
            own = tuple(cited for cited in statement.rests_on if cited.path not in self._inputs)
            locators = locators_in(statement.text)
            may_cite_input = any(
                re.search(rf"\b{re.escape(locator.number)}\b", document.text)
                for locator in locators
                for document in self._inputs.values()
            )
            found = [finding for finding in checked.findings if finding.check == "locator"]
            if self._corpus.mode == "app":
                found = [] if may_cite_input else self._not_in_distillations(locators, own)
            elif locators and own and self._inputs and not may_cite_input:
                [alone] = check_by_code([replace(statement, rests_on=own)], self.sources).statements
                found = [finding for finding in alone.findings if finding.check == "locator"]
            others = [finding for finding in checked.findings if finding.check != "locator"]
            yield replace(checked, findings=[*others, *found])

    def _not_in_distillations(self, locators: list[Locator], named: tuple[Cited, ...]) -> list[Finding]:
        """An app has no source to look in, so an answer may only repeat a distillation's citations."""
        volumes = self.sources.volumes
        texts = [
            volumes[path].document.text for path in [c.path for c in named] or volumes if path in volumes
        ]
        return [
            Finding.error(
                "locator", "", f"no distillation of its source cites {locator.text}. Copy a citation."
            )
            for locator in locators
            if texts
            and not re.search(
                rf"(?i){_CITED_AS[locator.kind]}{re.escape(locator.number)}\b", "\n".join(texts)
            )
        ]
