"""Writing `.context/review.html`."""

from collections.abc import Callable
from pathlib import Path

from loccit._errors import RefusalError
from loccit._pack.folder.survey import take_survey
from loccit._pack.model import layout
from loccit._pack.review.findings import Findings
from loccit._pack.review.images import add_page_images
from loccit._pack.review.medical import shown
from loccit._pack.review.notes import entry_of, note_of
from loccit._pack.review.overview import audits_of, standing_of
from loccit._pack.review.source import Source, open_sources
from loccit._pack.stored.open import Pack, open_pack
from loccit._review.html import is_review_page, render_page
from loccit._store.clock import timestamp
from loccit._store.files import Json, write_atomic

PAGE = "review.html"
MEGABYTE = 1_000_000


def write_review(folder: Path, image_bytes: int, say: Callable[[str], None]) -> Json:
    """Write the page, and return what it holds. `say` takes notices of progress."""
    root = open_pack(folder).root
    path = layout.context_of(root) / PAGE
    with layout.pack_lock(root):
        if path.is_symlink() or (path.exists() and not is_review_page(path)):
            raise RefusalError(
                f"{path} is not a review page, and would be overwritten. Move it, then run again."
            )
        page, facts = _compose(open_pack(root), image_bytes, say)
        write_atomic(path, page)
    return {"path": str(path), "bytes": path.stat().st_size, **facts}


def _compose(pack: Pack, image_bytes: int, say: Callable[[str], None]) -> tuple[str, Json]:
    medical = pack.is_medical
    record = pack.load_record()
    survey = take_survey(pack.root, pack.settings)
    sources = open_sources(pack, record, survey)
    verdicts = record.audited_claims()
    findings = Findings(pack, record, sources).to_json()
    notes = [note_of(source, record, verdicts) for source in sources.values()]
    add_page_images([] if medical else list(sources.values()), image_bytes, say)
    entries = [entry_of(source, note) for source, note in zip(sources.values(), notes, strict=True)]
    summary = {
        "name": "Medical pack" if medical else pack.name,
        "builtAt": pack.built_at,
        "writtenAt": timestamp(),
        "medical": medical,
        "imported": pack.imported,
        "parts": len(pack.parts),
        **standing_of(pack, survey),
        "audits": audits_of(pack, record),
        **findings,
        "files": entries,
    }
    bodies = [{**note, **source.to_json()} for source, note in zip(sources.values(), notes, strict=True)]
    page = render_page(
        shown(pack, summary, list(sources.values())),
        [shown(pack, body, [source]) for source, body in zip(sources.values(), bodies, strict=True)],
        [source.images for source in sources.values()],
    )
    return page, _facts(summary, list(sources.values()))


def _facts(summary: Json, sources: list[Source]) -> Json:
    entries = summary["files"]
    return {
        "coverage": summary["coverage"],
        "files": len(entries),
        "claims": sum(entry["claims"] for entry in entries),
        "quotes_found": sum(entry["found"] for entry in entries),
        "contains_source_text": not summary["medical"],
        "changed_sources": [source.path for source in sources if source.state in ("changed", "gone", "new")],
        "page_images": sum(len(source.images) for source in sources),
        "page_images_left_out": sum(len(source.no_image) for source in sources),
    }
