"""ASK_LOG.md, which only grows, and ASK_CONTEXT.md, the last exchanges. Neither is ever evidence."""

import re
from pathlib import Path

from loccit._pack.build.publish import ASK_CONTEXT, ASK_LOG, DATED_LINE
from loccit._pack.model import layout
from loccit._pack.stored.open import Pack
from loccit._pack.use.rules import own_file_in, showable
from loccit._store.clock import timestamp
from loccit._store.files import to_bytes, write_atomic
from loccit._store.markdown import escape, frontmatter, shorten, unescape

_NO_PACK = "no-pack"
_KEPT_EXCHANGES = 5
_LONGEST_REMEMBERED = 1_500
_STALE = "[stale — pack rebuilt since this exchange]"
_EXCHANGE = re.compile(r"\[[^\]]+\] (?:\[run_id: ([^\]]*)\] )?Q: (.*)")
_UPDATE = re.compile(r"\[[^\]]+\] PACK UPDATED")
_UNFIT_IN_RUN_ID = re.compile(r"[\s\]]")


class AskFiles:
    def __init__(self, root: Path, pack: Pack | None) -> None:
        self._root, self._pack = root, pack
        # The older manifests of deep-context name no run.
        self._run_id = _UNFIT_IN_RUN_ID.sub("_", pack.run_id or pack.built_at) if pack else _NO_PACK
        self._log, self._context = (
            own_file_in(layout.context_of(root), name, DATED_LINE) for name in (ASK_LOG, ASK_CONTEXT)
        )

    def history(self) -> list[list[str]]:
        """Each question and answer since the pack was last built, the oldest first."""
        exchanges = []
        for first, *rest in self._entries():
            asked = _EXCHANGE.match(first)
            if asked and asked[1] == self._run_id and _STALE not in rest:
                texts = (asked[2], " ".join(rest).removeprefix("A: "))
                exchanges.append(
                    [shorten(showable(self._pack, unescape(text)), _LONGEST_REMEMBERED) for text in texts]
                )
        return exchanges[-_KEPT_EXCHANGES:]

    def reset_history(self) -> None:
        with layout.pack_lock(self._root):
            if self._context.exists():
                self._write_history([])

    def remember(self, question: str, answer: str) -> None:
        """`answer` is one paragraph of Markdown."""
        with layout.pack_lock(self._root):
            entries = self._entries()
            entries.append(
                [f"[{timestamp()}] [run_id: {self._run_id}] Q: {escape(question)}", f"A: {answer}"]
            )
            asked = [(at, match) for at, entry in enumerate(entries) if (match := _EXCHANGE.match(entry[0]))]
            for at, match in asked:
                if match[1] != self._run_id and _STALE not in entries[at]:
                    entries[at].append(_STALE)
            self._write_history(entries[asked[-_KEPT_EXCHANGES:][0][0] :])

    def log(self, lines: list[str]) -> None:
        if lines:
            with layout.pack_lock(self._root):
                earlier = self._read(ASK_LOG) or to_bytes(_opening("Ask log"))
                added = "".join(f"[{timestamp()}] {line}\n" for line in lines)
                if not earlier.endswith(b"\n"):
                    earlier += b"\n"
                write_atomic(self._log, earlier + to_bytes(added))

    def _read(self, name: str) -> bytes:
        return layout.journal_of(self._root).read(name) or b""

    def _entries(self) -> list[list[str]]:
        """The lines of each exchange, and of each notice that the pack was updated."""
        entries: list[list[str]] = []
        for line in self._read(ASK_CONTEXT).decode("utf-8", "replace").splitlines():
            if _EXCHANGE.match(line) or _UPDATE.match(line):
                entries.append([line])
            elif entries and line.strip() not in ("", "---"):
                entries[-1].append(line.strip())
        return entries

    def _write_history(self, entries: list[list[str]]) -> None:
        blocks = ["---\n" + "\n".join(entry) + "\n\n" for entry in entries]
        if blocks:
            blocks.append("---\n")
        write_atomic(self._context, "".join([_opening("Ask context"), *blocks]))


def _opening(title: str) -> str:
    return f"{frontmatter(layout.GENERATED_BY)}\n# {title}\n\n"
