"""What may go into an app. Every doubt keeps a source out, or stops the build."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import (
    Catalogue,
    CorpusSource,
    distilled,
    record_of,
    scope_from_files,
    stated_scopes,
)
from loccit._corpus.library.documents import STAMP
from loccit._corpus.library.scopes import SCOPES, above, parse_scope, private, quotable, strictest
from loccit._corpus.library.tasks import slugs_in
from loccit._corpus.quotes.attribution import SourceNames
from loccit._corpus.quotes.marked import has_verbatim_marker, marked_in
from loccit._corpus.quotes.quotations import is_passage, quotations_in
from loccit._corpus.quotes.texts import quotable_source
from loccit._corpus.quotes.verbatim import WordRuns, unfounded
from loccit._evidence.quotes.markdown_texts import Quotation
from loccit._store.markdown import heading, scan_lines, shorten, unescape

_RESTRICTED_SCOPES = [scope for scope in SCOPES if not quotable(scope)]
_CODE_SPAN = re.compile(r"`([^`]+)`")
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"')
_MATCHES_NOTHING = "(?!)"
_SECTION_LEVEL = 2


@dataclass
class Standing:
    source: CorpusSource
    scope: str | None
    # Why the source stays behind; empty if it ships.
    withheld: str
    # Whether any file or index calls it confidential or personal.
    secret: bool


def exclusion(scope: str | None, ceiling: str) -> str:
    if scope is None:
        return "no valid scope"
    if scope == "personal":
        return "personal, which never ships"
    return f"{scope}, above the ceiling {ceiling}" if above(scope, ceiling) else ""


class Shipment:
    """Decides about each source, and gathers the faults and warnings of one build."""

    def __init__(self, catalogue: Catalogue, tasks: list[str], ceiling: str) -> None:
        self.corpus = corpus = catalogue.corpus
        self.faults: list[str] = []
        self.warnings: list[str] = []
        self.wanted = {slug for task in tasks for slug in distilled(corpus, task)}
        recorded = corpus.names("sources/original", ".source.md")
        sources = {**{slug: CorpusSource(slug) for slug in (*self.wanted, *recorded)}, **catalogue.sources}
        self.standings = {slug: self._standing(sources[slug], ceiling) for slug in sorted(sources)}
        self.shipped = {
            slug: s for slug, s in self.standings.items() if slug in self.wanted and not s.withheld
        }
        self._secrets = [
            s.source for s in self.standings.values() if s.secret and s.source.slug not in self.shipped
        ]

    def _standing(self, source: CorpusSource, ceiling: str) -> Standing:
        corpus, slug = self.corpus, source.slug
        scope, why = scope_from_files(corpus, slug)
        files = [paths.light_path(slug), *(paths.distillation_path(slug, task) for task in corpus.tasks())]
        # Derived files and the catalogue can only make a scope stricter.
        derived = [
            stated for path in filter(corpus.has, files) for stated in stated_scopes(corpus.text(path))
        ]
        if source.entry.get("scope"):
            derived.append(str(source.entry["scope"]))
        if not scope:
            own = filter(corpus.has, (paths.sidecar_path(slug), paths.deep_path(slug)))
            stated = [*derived, *(s for path in own for s in stated_scopes(corpus.text(path)))]
            everything = " ".join(stated).lower()
            return Standing(
                source, None, why, secret="confidential" in everything or "personal" in everything
            )
        # A statement that is no valid scope still counts for any restricted scope that it mentions.
        invalid = [stated.lower() for stated in derived if not parse_scope(stated)]
        hinted = [hint for hint in _RESTRICTED_SCOPES if any(hint in stated for stated in invalid)]
        scope = strictest([scope, *filter(None, map(parse_scope, derived)), *hinted])
        reason = exclusion(scope, ceiling)
        if not reason and not source.id:
            reason = "it has no ID; run `loccit corpus index`"
        return Standing(source, scope, reason, secret=private(scope))

    @cached_property
    def _secret_mention(self) -> re.Pattern[str]:
        patterns = [_MATCHES_NOTHING]
        for source in self._secrets:
            slug = re.escape(source.slug)
            if "-" in source.slug:
                patterns.append(rf"(?<![\w-]){slug}(?!\w)")
            else:
                # A one-word slug is an ordinary word unless it stands in code or in a filename.
                patterns.append(rf"`{slug}\b|\b{slug}[\w-]*\.md")
            titles = {source.title, str(record_of(self.corpus, source.slug).get("title") or "")}
            patterns += [
                r"\b" + r"\s+".join(map(re.escape, t.split())) + r"(?!\w)" for t in titles if " " in t
            ]
        return re.compile("|".join(patterns))

    @cached_property
    def _secret_names(self) -> SourceNames:
        return SourceNames(self._secrets)

    def keeps_row(self, task: str, cells: list[str], lists_sources: bool) -> bool:
        row = " ".join(cells)
        coded = [name for name in _CODE_SPAN.findall(row) if name in self.standings]
        ships = [slug in self.shipped for slug in (*slugs_in(cells, task), *coded)]
        if lists_sources:
            return any(ships) or not ships
        anonymous = not ships and self._secret_names.named_in(row, certainly=True)
        return all(ships) and not anonymous and not self._secret_mention.search(row)

    def distillation(self, slug: str, path: str) -> str:
        """A distillation as it ships, after checking what it marks as verbatim."""
        text, scope = self.corpus.text(path), self.shipped[slug].scope
        marked, converted = marked_in(text), paths.converted_path(slug)
        if not quotable(scope) and (marked or has_verbatim_marker(text)):
            self.faults.append(
                f"{path}:{marked[0].line if marked else 1}: [V] or a blockquote from a {scope} source. "
                "Paraphrase it: above open-nc nothing ships verbatim."
            )
        elif (marked or not quotable(scope)) and not self.corpus.has(converted):
            self.faults.append(
                f"{path}: {converted} is absent, so its wording cannot be checked. Restore it."
            )
        elif marked:
            text = self._with_true_marks(path, text, self.corpus.text(converted))
        return self._without_secret_neighbours(path, STAMP.sub("", text))

    def _with_true_marks(self, path: str, text: str, converted: str) -> str:
        lines = text.split("\n")
        for passage in unfounded(text, quotable_source(converted)):
            place, words = f"{path}:{passage.line}", shorten(passage.text, 120)
            if passage.claimed:
                self.faults.append(
                    f'{place}: marked text is not in the converted source: "{words}". Correct it.'
                )
            else:
                # In an app, all quoted text on a [V] line would pass as the source's.
                line = lines[passage.line - 1]
                pattern = f'["“„«「]({re.escape(passage.text)})["”“»」]'
                lines[passage.line - 1] = re.sub(pattern, r"‘\1’", line)
                self.warnings.append(
                    f"{place}: shares a line with [V] but is not the source's, "
                    f"so it ships in single quotes: {words}"
                )
        return "\n".join(lines)

    def _without_secret_neighbours(self, path: str, text: str) -> str:
        kept, section = [], ""
        for line in scan_lines(text):
            if (found := heading(line)) and found[0] <= _SECTION_LEVEL:
                section = found[1].lower()
            plain = unescape(line.text)
            if section.startswith(("integration", "connections")) and (
                self._secret_mention.search(plain) or self._secret_names.named_in(plain, certainly=True)
            ):
                self.warnings.append(f"{path}: a cross-reference to a withheld source is left out.")
            else:
                kept.append(line.text)
        return "\n".join(kept)

    def inspect(self, files: Mapping[str, str]) -> None:
        """The last gate: search everything that ships for what must not."""
        texts = {
            path: _prose(text) if path.endswith(".json") else unescape(text) for path, text in files.items()
        }
        for path, text in texts.items():
            if mention := self._secret_mention.search(f"{path}\n{text}"):
                self.faults.append(f"{path}: names the withheld source {mention[0]!r}. Remove the mention.")
        self._find_verbatim_text(texts)

    def _find_verbatim_text(self, texts: Mapping[str, str]) -> None:
        held = {
            s: paths.converted_path(s) for s in self.standings if self.corpus.has(paths.converted_path(s))
        }
        guarded = [slug for slug in held if not quotable(self.standings[slug].scope)]
        if not guarded:
            return
        public = [
            self.standings[slug].source
            for slug in self.standings
            if slug in self.shipped or not self.standings[slug].secret
        ]
        records = [record_of(self.corpus, source.slug) for source in public]
        citable = [
            str(r.get(key) or "") for r in records for key in ("title", "author", "licence", "publisher")
        ]
        wording = WordRuns(texts, [*citable, *(name for s in public for name in (s.title, s.author))])
        shared = {slug: wording.shared_with(self.corpus.text(held[slug])) for slug in guarded}
        if any(shared.values()):
            # Words that a restricted source itself takes from an open one in this app are free to ship.
            for slug in held.keys() & self.shipped.keys() - set(guarded):
                free = wording.shared_with(self.corpus.text(held[slug]))
                shared = {name: runs - free for name, runs in shared.items()}
        copies = [(path, slug, words) for slug in guarded for path, words in wording.passages(shared[slug])]
        for path, slug, words in dict.fromkeys([*copies, *self._quoted(texts, guarded)]):
            scope = self.standings[slug].scope or "unscoped"
            self.faults.append(
                f'{path}: verbatim text of the {scope} source {slug}: "{shorten(words, 120)}". Paraphrase it.'
            )

    def _quoted(self, texts: Mapping[str, str], guarded: list[str]) -> Iterator[tuple[str, str, str]]:
        """Shorter quotations of a restricted source, in its own distillation or beside its name."""
        names = SourceNames(self.standings[slug].source for slug in guarded)
        quotations = [
            (path, quotation.text, names.named_in(quotation.sentence))
            for path, text in texts.items()
            for quotation in quotations_in(text)
            if is_passage(quotation.text)
        ]
        for slug in guarded:
            own = {paths.distillation_path(slug, task) for task in self.corpus.tasks()}
            if suspects := [
                (path, words) for path, words, named in quotations if path in own or slug in named
            ]:
                source = quotable_source(self.corpus.text(paths.converted_path(slug)))
                title = self.standings[slug].source.title.casefold()
                for path, words in suspects:
                    if words.casefold().strip(".,") not in title and source.find(Quotation(words)):
                        yield path, slug, words


def _prose(text: str) -> str:
    """Every string of a JSON file, as paragraphs."""
    strings = _JSON_STRING.findall(text)
    return "\n\n".join(json.loads(string, strict=False) for string in strings)
