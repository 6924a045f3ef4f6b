"""How far a pack has fallen behind its folder. It is computed live, and never alters coverage."""

from collections.abc import Mapping
from dataclasses import dataclass

from loccit._store.clock import now, parse_timestamp
from loccit._store.files import Json

_OLD_DAYS = 90
_MUCH_DRIFT_PERCENT = 30
FRESH = {"pack_age_days": 0, "files_drifted": 0, "files_drifted_pct": 0, "stale_warning": False}


@dataclass
class Staleness:
    built_at: str
    added: list[str]
    modified: list[str]
    deleted: list[str]
    total: int

    @classmethod
    def between(
        cls, built_at: str, then: Mapping[str, str | None], today: Mapping[str, str | None]
    ) -> "Staleness":
        return cls(
            built_at,
            added=sorted(today.keys() - then.keys()),
            modified=sorted(path for path in today.keys() & then.keys() if today[path] != then[path]),
            deleted=sorted(then.keys() - today.keys()),
            total=len(today.keys() | then.keys()),
        )

    @property
    def drifted(self) -> list[str]:
        return sorted([*self.added, *self.modified, *self.deleted])

    @property
    def age_days(self) -> int:
        built = parse_timestamp(self.built_at)
        return max((now() - built).days, 0) if built else 0

    @property
    def percent(self) -> float:
        return 100 * len(self.drifted) / self.total if self.total else 0.0

    @property
    def warning(self) -> str | None:
        causes = []
        if self.age_days >= _OLD_DAYS:
            causes.append(f"is {self.age_days} days old")
        if self.percent >= _MUCH_DRIFT_PERCENT:
            causes.append(f"has seen {self.percent:.0f}% of its files change")
        if not causes:
            return None
        return f"The pack {' and '.join(causes)}. Consider a full rebuild, with --rebuild."

    def lines(self) -> list[str]:
        return [
            f"Pack age: {self.age_days} days (built {self.built_at})",
            f"Source drift: {len(self.drifted)}/{self.total} files changed since last build "
            f"({self.percent:.0f}%)",
        ]

    def to_json(self) -> Json:
        return {
            "pack_age_days": self.age_days,
            "files_drifted": len(self.drifted),
            "files_drifted_pct": round(self.percent, 1),
            "stale_warning": bool(self.warning),
        }
