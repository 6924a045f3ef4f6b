"""The HTML of each page of the site."""

import os
import re
from html import escape
from urllib.parse import quote

from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import meaning_line, tally
from loccit._kb.checking.row_views import SOURCE_CHANGED
from loccit._kb.evidence.rows import doubts_about
from loccit._kb.files.bands import band_of, disputes, is_open
from loccit._kb.files.pages import Page
from loccit._kb.files.project import LANDING, Project, asset
from loccit._kb.files.provenance import NamedSource, known_sources, load_quotes
from loccit._kb.files.shapes import (
    CONTRADICTIONS,
    DECISIONS,
    EVIDENCE,
    GLOSSARY,
    LEDGER,
    QUESTIONS,
    RELATIONSHIPS,
    SOURCE_MAP,
    TIMELINE,
    Shape,
    id_ranges,
)
from loccit._kb.files.tables import Entry
from loccit._kb.ledger import moves
from loccit._kb.ledger.topics import topics_block
from loccit._kb.site.badges import BADGES_PAGE, badge, badges_body
from loccit._kb.site.markdown import TABLE_PAGES, Renderer, anchor, href, href_outside, output_of
from loccit._kb.site.publication import Publication
from loccit._kb.site.search import SEARCH_BODY, SEARCH_INDEX, SEARCH_PAGE, search_index
from loccit._store.markdown import one_line, unescape

_LABELS = {
    GLOSSARY: "Glossary",
    TIMELINE: "Timeline",
    QUESTIONS: "Questions",
    CONTRADICTIONS: "Contradictions",
    DECISIONS: "Decisions",
    RELATIONSHIPS: "Relationships",
}
_HOW_CHECKED = {
    "file": "Quote found in the file",
    "fetched": "Quote found in the fetched page",
    "handed-over": "Quote found in text that the agent handed over",
    "inline": "Quote found in a description given inline",
}
# "Verified" would suggest that meaning was judged.
_STATUS = {"Last verified": "Sources last checked", "Author": "Author"}
_FILTER = '<input class="filter" type="search" placeholder="Filter" aria-label="Filter" hidden>'
_INLINE_MARKS = re.compile("[`*]")


def _facts(pairs: list[tuple[str, str]]) -> str:
    return "<dl>" + "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in pairs if value) + "</dl>"


def _title(page: Page) -> str:
    return escape(_INLINE_MARKS.sub("", unescape(page.title)))


class SitePages:
    def __init__(
        self, project: Project, publication: Publication, pages: list[Page], shown: list[Page]
    ) -> None:
        self._project, self._publication, self._pages, self._shown = project, publication, pages, shown
        self._quotes, self._disputes = load_quotes(project), disputes(project)
        self.checks = Checks(project)
        self._broken, self._changed, _ = self.checks.freshness
        claims = self.checks.of_rows(publication.rows)
        self._claims = {result.sentence.rows[0]: result for result in claims}
        self._sources = known_sources(project)
        self._entries = {shape: entries for shape in _LABELS if (entries := self._visible(shape))}
        self._cited_by: dict[str, list[Page]] = {}
        self._frame = asset("site.html")
        self._landing = Page(LANDING, project.read(LANDING) or "")
        paths = [
            LANDING,
            EVIDENCE.path,
            SOURCE_MAP.path,
            LEDGER.path,
            *(shape.path for shape in self._entries),
        ]
        outputs = {path: TABLE_PAGES[path] for path in paths} | {page.path: output_of(page) for page in shown}
        self.renderer = Renderer(project, publication, pages, outputs)

    def _visible(self, shape: Shape) -> list[Entry]:
        entries = self._project.table(shape).entries
        if shape in (QUESTIONS, CONTRADICTIONS, RELATIONSHIPS):
            return entries
        entries = [entry for entry in entries if self._publication.shows_entry(shape, entry)]
        if shape is GLOSSARY:
            entries.sort(key=lambda entry: entry.word("Term").casefold())
        return entries

    def render(self) -> dict[str, str]:
        files = {}
        for page in self._pages:  # A withheld page is rendered too, so that its links are checked.
            html = self._topic(page)
            if page in self._shown:
                files[output_of(page)] = html
        tables = {"evidence.html": self._evidence(), "sources.html": self._source_list()}
        tables |= {TABLE_PAGES[shape.path]: self._table(shape) for shape in self._entries}
        files["index.html"] = self._home()
        files |= {**tables, SEARCH_INDEX: search_index(files, tables)}
        for output, title, body in (
            (SEARCH_PAGE, "Search", SEARCH_BODY),
            (BADGES_PAGE, "Badges", badges_body()),
        ):
            self.renderer.begin(LANDING, output)
            files[output] = self._framed(output, title, body)
        return files | {name: asset(name) for name in ("site.css", "site.js", "search.js")}

    def _framed(self, output: str, title: str, body: str) -> str:
        tabs = {"index.html": "Topics", "evidence.html": "Evidence", "sources.html": "Sources"}
        tabs |= {TABLE_PAGES[shape.path]: _LABELS[shape] for shape in self._entries}
        tabs[BADGES_PAGE] = "Badges"
        current = "index.html" if output.startswith("topics/") else output
        links = []
        for target, label in tabs.items():
            mark = " aria-current=page" if target == current else ""
            links.append(f'<a href="{href(target, output)}"{mark}>{label}</a>')
        cards = "".join(self._card(row, output) for row in self.renderer.cited)
        aside = f'<aside id="evidence"><h2>Evidence cited here</h2>{cards}</aside>' if cards else ""
        name = _title(self._landing) if self._landing.prose.lstrip().startswith("# ") else "Knowledge Base"
        values = {"title": title or name, "name": name, "tabs": "".join(links), "body": body, "aside": aside}
        return self._frame.format(root="../" * output.count("/"), **values)

    def _topic(self, page: Page) -> str:
        output = output_of(page)
        self.renderer.begin(page.path, output)
        results = self.checks.of_page(page)
        warnings = [(result.sentence.line, result.problem) for result in results if result.is_flagged]
        body = self.renderer.document(page.text, page.status.end if page.status else 0, warnings)
        if page in self._shown:
            for row in self.renderer.cited:
                self._cited_by.setdefault(row, []).append(page)
        status = [self._standing(page)] if page.citations else []
        status.append(escape(meaning_line(tally(self.checks.of_all([page])))))
        status += [
            f"{label}: {escape(page.field(name))}" for name, label in _STATUS.items() if page.field(name)
        ]
        if broken := self._broken.intersection(self.renderer.cited):
            status.append(
                f'<strong class="warning">{len(broken)} cited quote(s) no longer in the source</strong>'
            )
        if changed := self._changed.intersection(self.renderer.cited):
            news = f"The source of {id_ranges(changed)} has changed since it was read"
            status.append(f'<strong class="warning">{news}</strong>')
        facts = "".join(f"<span>{part}</span>" for part in status)
        opening = f'<p class="crumb">{escape(page.slug)}</p>'
        if "</h1>" not in body:
            body = f"<h1>{_title(page)}</h1>{body}"
        before, closing, after = body.partition("</h1>")
        return self._framed(
            output, _title(page), f'{opening}{before}{closing}<p class="status">{facts}</p>{after}'
        )

    def _band(self, page: Page) -> str:
        return "speculative" if self.checks.cap(page) else self._publication.band_shown(page)

    def _standing(self, page: Page) -> str:
        words, counts = [self._band(page)], tally(self.checks.of_all([page]))
        if counts["failed"]:
            words.append("failed")
        elif counts["unjudged"]:
            words.append("unjudged")
        elif counts["supported"] and not (counts["uncited"] or page.has_unbacked_claims):
            words.append("supported")
        if (self._broken | self._changed).intersection(page.citations):
            words.append("source changed")
        return " ".join(badge(word, explained=True) for word in words)

    def _home(self) -> str:
        self.renderer.begin(LANDING, "index.html")
        text, block = self._landing.text, topics_block(self._project)[0]
        before, after = (text[: block.start()], text[block.end() :]) if block else (text, "")
        cards = "".join(
            f'<a class="card item" href="{href(output_of(page), "index.html")}"><h3>{_title(page)}</h3>'
            f"<p>{escape(page.field('Subject'))}</p><footer>{self._standing(page)} "
            f"{len(page.citations)} evidence rows</footer></a>"
            for page in self._shown
            if page.is_index and page.citations
        )
        held = len(self._pages) - len(self._shown)
        topics = f'{_FILTER}<div class="grid">{cards}</div>'
        if held:
            topics += f'<p class="withheld">{held} page(s) are withheld until better evidence backs them.</p>'
        # Padded with empty lines, so that a broken link is reported at its own line.
        rest = self.renderer.document("\n" * text.count("\n", 0, len(text) - len(after)) + after)
        return self._framed("index.html", "", self.renderer.document(before) + topics + rest)

    def _card(self, identifier: str, here: str, *, backlinks: bool = False) -> str:
        row, found = self._publication.rows[identifier], self._quotes.get(identifier)
        name = row.word("Source")
        parts = [
            f'<header><a href="{href("evidence.html", here)}#{quote(identifier)}">{escape(identifier)}</a>'
        ]
        parts += [
            f"<span>{badge(band_of(row))} {badge(self._claims[identifier].standing)}</span>",
            f'</header><p class="claim">{escape(row.text("Claim"))}</p>',
        ]
        if found:
            parts.append(f"<blockquote>{escape(one_line(found['quote']))}</blockquote>")
        warnings = []
        if identifier in self._broken:
            warnings.append("The source no longer holds this quote.")
        if identifier in self._changed:
            warnings.append(f"{SOURCE_CHANGED.capitalize()}.")
        warnings += map(escape, self._claims[identifier].objections)
        warnings += [f"{doubt.capitalize()}." for doubt in doubts_about(row, found)]
        contradictions = href(TABLE_PAGES[CONTRADICTIONS.path], here)
        for dispute in self._disputes.get(identifier, []):
            warnings.append(f'Disputed in <a href="{contradictions}#{quote(dispute)}">{escape(dispute)}</a>.')
        parts += [f'<p class="warning">{warning}</p>' for warning in warnings]
        place = f'<a href="{href("sources.html", here)}#{quote(name)}">{escape(name)}</a>'
        if identifier in self._broken:
            checked = "Extracted"
        elif found:
            checked = f"{_HOW_CHECKED.get(found['origin'], 'Quote found')}; extracted"
        else:
            checked = "No quote recorded; extracted"
        parts.append(
            f"<footer>{place} · {escape(row.text('Locator'))}<br>{checked} {escape(row.word('Extracted'))}"
        )
        if self._claims[identifier].by == "pack":
            parts.append("<br>Judged in the audit of the folder's pack")
        if backlinks and (pages := self._cited_by.get(identifier)):
            links = (f'<a href="{href(output_of(page), here)}">{_title(page)}</a>' for page in pages)
            parts.append(f"<br>Cited in {', '.join(links)}")
        return f'<section class="card item" id="{escape(identifier)}">{"".join(parts)}</footer></section>\n'

    def _evidence(self) -> str:
        self.renderer.begin(EVIDENCE.path, "evidence.html")
        cards = "".join(self._card(row, "evidence.html", backlinks=True) for row in self._publication.rows)
        held = len(self._project.table(EVIDENCE).by_key) - len(self._publication.rows)
        withheld = f", and {held:,} withheld" if held else ""
        lede = f"{len(self._publication.rows):,} rows{withheld}. "
        lede += (
            "A found quote shows what the source says. Unless a row is marked supported, read it and judge."
        )
        return self._framed(
            "evidence.html", "Evidence", f'<h1>Evidence</h1><p class="lede">{lede}</p>{_FILTER}{cards}'
        )

    def _source_list(self) -> str:
        self.renderer.begin(SOURCE_MAP.path, "sources.html")
        coverage: dict[str, list[Entry]] = {}
        for row in self._project.table(LEDGER).entries:
            coverage.setdefault(row.word("Source").casefold(), []).append(row)
        cards = []
        rows = self._project.table(SOURCE_MAP).by_key
        for key, row in sorted(rows.items(), key=lambda item: item[1].word("Admission status").lower()):
            source = self._sources[key]
            facts = [("Where", self._place(source)), ("Why", escape(row.text("Admission rationale")))]
            facts.append(("Dated", escape(source.dated)))
            for entry in coverage.get(key, []):
                topic = escape(", ".join(moves.topics_of(entry)))
                facts.append(("Coverage", f"{badge(moves.state_of(entry))} {topic}"))
                if entry.text("Residue") != "none":
                    facts.append(("Left out", escape(entry.text("Residue"))))
            name = escape(source.name)
            header = f"<header><strong>{name}</strong>{badge(source.kind)}</header>"
            cards.append(f'<section class="card item" id="{name}">{header}{_facts(facts)}</section>\n')
        body = f'<h1>Sources</h1><p class="lede">{LEDGER.purpose}</p>{_FILTER}{"".join(cards)}'
        return self._framed("sources.html", "Sources", body)

    def _place(self, source: NamedSource) -> str:
        label, path = escape(source.locator), self._project.root / source.locator
        if source.is_url:
            return f'<a href="{label}" rel="noreferrer">{label}</a>'
        if source.is_file and source.locator and os.path.exists(path):  # noqa: PTH110 - any locator may be given
            return f'<a href="{href_outside(self._project, path, "sources.html")}">{label}</a>'
        return label

    def _table(self, shape: Shape) -> str:
        output, label = TABLE_PAGES[shape.path], _LABELS[shape]
        self.renderer.begin(shape.path, output)
        cards = "".join(self._entry(shape, entry) for entry in self._entries[shape])
        return self._framed(
            output, label, f'<h1>{label}</h1><p class="lede">{shape.purpose}</p>{_FILTER}{cards}'
        )

    def _entry(self, shape: Shape, entry: Entry) -> str:
        key, main = entry.word(shape.columns[0]), shape.titled_by or "Summary"
        title = f"{key} {entry.word('Kind')} {entry.word('To')}" if shape is RELATIONSHIPS else key
        shown_above = (shape.columns[0], main, "Confidence", "Status", "Kind", "To")
        columns = [column for column in (*shape.columns, "Aliases") if column not in shown_above]
        facts = _facts([(column, self.renderer.inline(entry.raw(column), entry.line)) for column in columns])
        words = [band_of(entry)] if shape is GLOSSARY else []
        if shape in (QUESTIONS, CONTRADICTIONS):
            words.append("open" if is_open(entry) else "resolved")
        elif shape is not RELATIONSHIPS:
            words.append("unjudged")
        header = (
            f"<header><strong>{escape(title)}</strong><span>{' '.join(map(badge, words))}</span></header>"
        )
        text = f'<p class="claim">{self.renderer.inline(entry.raw(main), entry.line)}</p>'
        name = escape(key) if shape.prefix else anchor(title)
        return f'<section class="card item" id="{name}">{header}{text}{facts}</section>\n'
