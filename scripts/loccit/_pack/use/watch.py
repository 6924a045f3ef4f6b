"""Noticing that a folder's content has changed."""

import time
from pathlib import Path

from loccit._pack.model.staleness import Staleness
from loccit._pack.stored.open import open_pack
from loccit._pack.use.memo import Memo, quick_survey, writable_cache

_POLLS_PER_FULL_HASH = 10
_QUIET_SECONDS = 5
# A file that never stops changing, such as a log, must not put the diff off for ever.
_MOST_WAITS = 12


class Watcher:
    """Its count of polls is on disk, because in a conversation each poll is a process of its own."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._seen: dict[str, str | None] = {}
        self._failed_on: dict[str, str | None] | None = None

    def poll(self) -> list[str]:
        """The files that were added, deleted or changed in content since the pack was built."""
        memo = Memo(writable_cache(self.root), "watch")
        count = memo.entries.get("polls")
        polls = (count + 1) % _POLLS_PER_FULL_HASH if isinstance(count, int) else 1
        memo.keep({"polls": polls})
        changed = self._changed(rehash=polls == 0)
        return [] if polls and self._seen == self._failed_on else changed

    def settled(self) -> list[str]:
        """The changed files once five seconds have passed without another change."""
        for _ in range(_MOST_WAITS):
            before = self._seen
            time.sleep(_QUIET_SECONDS)
            changed = self._changed(rehash=False)
            if self._seen == before:
                break
        return changed

    def diff_failed(self) -> None:
        """The same diff is tried again only at every tenth poll; another change starts one at once."""
        self._failed_on = self._seen

    def _changed(self, *, rehash: bool) -> list[str]:
        pack = open_pack(self.root)
        self._seen = quick_survey(self.root, pack.settings, writable_cache(self.root), rehash=rehash).hashes
        return Staleness.between(pack.built_at, pack.source_hashes, self._seen).drifted
