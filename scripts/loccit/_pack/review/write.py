"""Writing `.context/review.html`."""

from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

from loccit._pack.model import layout
from loccit._pack.model.history import History
from loccit._pack.render.page import View
from loccit._pack.review.findings import FindingsPresenter
from loccit._pack.review.medical import masked
from loccit._pack.review.notes import entry_of, note_of
from loccit._pack.review.overview import audits_of, standing_of
from loccit._pack.review.sources import NotedSource, open_sources
from loccit._pack.stored.open import Pack, open_pack
from loccit._review.images import add_page_images
from loccit._review.page import frame_of, render_page, require_replaceable
from loccit._review.records import FileBody, PackSummary
from loccit._review.sign_offs import LEDGER, load_ledger
from loccit._store.files import write_atomic

PAGE = "review.html"
MEGABYTE = 1_000_000


class WrittenPage(TypedDict):
    """What `loccit review --json` prints."""

    path: str
    bytes: int
    coverage: str
    files: int
    claims: int
    quotes_found: int
    contains_source_text: bool
    changed_sources: list[str]
    page_images: int
    page_images_left_out: int


def write_review(folder: Path, image_bytes: int, say: Callable[[str], None] | None) -> WrittenPage:
    """Write the page, and return what it holds. `say` takes notices of progress."""
    root = open_pack(folder).root
    path = layout.context_of(root) / PAGE
    with layout.pack_lock(root):
        require_replaceable(path)
        page, summary, sources = _compose(open_pack(root), image_bytes, say)
        write_atomic(path, page)
    return _described(path, summary, sources)


def _compose(
    pack: Pack, image_bytes: int, say: Callable[[str], None] | None
) -> tuple[bytes, PackSummary, list[NotedSource]]:
    medical = pack.is_medical
    record = pack.load_record()
    survey = pack.take_survey()
    by_path = open_sources(pack, record, survey)
    sources = list(by_path.values())
    verdicts = record.audited_claims()
    view, history = View(pack.name, record, pack.settings, pack.note_files), History(record)
    ledger = load_ledger(layout.context_of(pack.root) / LEDGER)
    findings = FindingsPresenter(pack, view, history, by_path).to_json()
    notes = [note_of(source, history, verdicts) for source in sources]
    add_page_images([source.shown for source in sources], image_bytes, say)
    entries = [entry_of(source, note) for source, note in zip(sources, notes, strict=True)]
    summary: PackSummary = {
        **frame_of("Medical pack" if medical else pack.name, pack.root, "..", ledger, medical=medical),
        "kind": "pack",
        "builtAt": pack.built_at,
        "imported": pack.imported,
        "parts": len(pack.parts),
        **standing_of(pack, survey),
        "audits": audits_of(pack, view),
        **findings,
        "files": entries,
        "moved": history.moved(),
        "struck": {claim_id: entry["source"] for claim_id, entry in history.struck().items()},
    }
    bodies: list[FileBody] = [
        {**note, **source.shown.to_json()} for source, note in zip(sources, notes, strict=True)
    ]
    page = render_page(
        masked(pack, summary, sources),
        [masked(pack, body, [source]) for source, body in zip(sources, bodies, strict=True)],
        [source.shown.images for source in sources],
    )
    return page, summary, sources


def _described(path: Path, summary: PackSummary, sources: list[NotedSource]) -> WrittenPage:
    entries = summary["files"]
    return {
        "path": str(path),
        "bytes": path.stat().st_size,
        "coverage": summary["coverage"],
        "files": len(entries),
        "claims": sum(entry["claims"] for entry in entries),
        "quotes_found": sum(entry["found"] for entry in entries),
        "contains_source_text": not summary["medical"],
        "changed_sources": [source.path for source in sources if source.state in ("changed", "gone", "new")],
        "page_images": sum(len(source.shown.images) for source in sources),
        "page_images_left_out": sum(len(source.shown.no_image) for source in sources),
    }
