"""What ask, link and serve have in common: the rule on partial packs, privacy, and whose files are whose."""

import re
from pathlib import Path

from loccit._errors import RefusalError
from loccit._pack.model.layout import quoted
from loccit._pack.stored.open import Pack
from loccit._store.files import confined
from loccit._store.markdown import one_line, shorten

PARTIAL = "⚠️ PARTIAL COVERAGE"
_MOST_NAMED = 8
_MARK = re.compile(r"""^(?:# )?generated_by: *["']?(?:deep-context|loccit)\b""", re.MULTILINE)
_LONGEST_NAMED = 200
# How far into a file its mark may stand.
_MARK_REACH = 2_000


def named(items: list[str], separator: str = ", ") -> str:
    """The first few of `items` on one line, and how many more there are."""
    shown = [shorten(item, _LONGEST_NAMED) for item in items[:_MOST_NAMED]]
    if len(items) > _MOST_NAMED:
        shown.append(f"and {len(items) - _MOST_NAMED:,} more")
    return separator.join(shown)


def gaps_of(pack: Pack) -> str:
    return named(pack.gaps, "; ") or "its producer named none"


def require_full(pack: Pack, mode: str, *, partial_ok: bool) -> None:
    if pack.coverage != "100" and not partial_ok:
        folder = quoted(pack.root)
        from_sources = "  To answer from the files themselves: add --from sources\n" if mode == "ask" else ""
        raise RefusalError(
            f"The pack of {pack.root} is partial, so {mode} refuses it. Gaps: {gaps_of(pack)}.\n"
            f"  To close the gaps: loccit build {folder} --worker claude\n"
            "  To use it as it is, with a warning and LOW confidence: add --partial-ok\n"
            f"{from_sources}  To look up cited lines: loccit search {folder} QUERY"
        )


def unread_files(pack: Pack) -> list[str]:
    """The sources that have no note, or were read only in part."""

    def is_short(entry: dict[str, object], unit: str) -> bool:
        read, total = entry.get(f"{unit}_read"), entry.get(f"{unit}_total")
        return isinstance(read, int) and isinstance(total, int) and read < total

    return [
        path
        for path in pack.source_hashes
        if path not in pack.note_files
        or pack.sources[path].get("truncated_read")
        or any(is_short(pack.sources[path], unit) for unit in ("lines", "pages"))
    ]


def partial_warning(pack: Pack) -> str:
    return one_line(
        f"{PARTIAL}: this pack is incomplete, and what it lacks may contradict or qualify what follows. "
        "Do not rely on it for a decision that matters. "
        f"Unread files: {named(unread_files(pack)) or 'none'}. Gaps: {gaps_of(pack)}."
    )


def is_redacted(pack: Pack | None) -> bool:
    return bool(pack and pack.is_medical)


def showable(pack: Pack | None, text: str) -> str:
    """Every text from a question, a source or a model passes through here before it is stored or shown."""
    from loccit._sources.secrets.masking import mask_secrets

    text = mask_secrets(text)
    return pack.redactor.mask(text) if pack else text


def own_file(pack: Pack, name: str, unmarked: str) -> Path:
    """The path of a file that a pack may replace. `unmarked` matches those that deep-context leaves."""
    return own_file_in(pack.folder, name, unmarked)


def own_file_in(context: Path, name: str, unmarked: str) -> Path:
    path = confined(context, name)
    if path.is_symlink() or path.exists():
        text = path.read_bytes().decode("utf-8-sig", "replace") if path.is_file() else "?"
        is_ours = (
            not text.strip() or _MARK.search(text[:_MARK_REACH]) or re.search(unmarked, text, re.MULTILINE)
        )
        if path.is_symlink() or not is_ours:
            raise RefusalError(
                f"{path} was not written by a context pack, and would be overwritten. "
                "Move it, then run again."
            )
    return path
