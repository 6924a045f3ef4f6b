"""What the quote checker found, as JSON and as lines."""

from dataclasses import dataclass, field
from typing import Literal, TypedDict

from loccit._store.files import Json
from loccit._store.markdown import shorten


class QuoteResult(TypedDict, total=False):
    line: int
    quote: str
    # Found in an input or in a source; only in a reference or a distiller's words; or nowhere.
    status: Literal["input", "ok", "LAYER", "MISSING"]
    attributed: bool
    # The slugs of the sources that the draft gives it to.
    named: list[str]
    where: str
    source: str
    caution: str
    misattributed: bool
    # The longest opening of the quotation that a source holds, and the passage most like it.
    closest: str
    nearest: str
    fix: str


class NotChecked(TypedDict):
    line: int
    quote: str
    reason: str


@dataclass
class QuoteReport:
    mode: str
    results: list[QuoteResult] = field(default_factory=list)
    # Quotations that got no verdict, each with the reason.
    not_checked: list[NotChecked] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def failed(self) -> list[QuoteResult]:
        return [r for r in self.results if r["status"] in ("LAYER", "MISSING") or r.get("misattributed")]

    @property
    def unattributed(self) -> int:
        return sum(entry["reason"] == "unattributed" for entry in self.not_checked)

    def to_json(self) -> Json:
        counts = {
            "checked": len(self.results),
            "unattributed": self.unattributed,
            "failures": len(self.failed),
        }
        return {"mode": self.mode, **counts, "results": self.results, "not_checked": self.not_checked}

    def lines(self) -> list[str]:
        lines = [
            f"Quotations checked: {len(self.results)}, failures: {len(self.failed)}, "
            f"unattributed: {self.unattributed} ({self.mode} mode)"
        ]
        for result in self.failed:
            verdict = "WRONG AUTHOR" if result.get("misattributed") else result["status"]
            lines.append(f'line {result["line"]}: {verdict} "{shorten(result["quote"], 300)}"')
            for key in ("where", "closest", "nearest", "fix"):
                if detail := result.get(key):
                    lines.append(f"  {key}: {shorten(str(detail), 500)}")
        lines += [f"line {r['line']}: caution: {r['caution']}" for r in self.results if "caution" in r]
        lines += [
            f'line {entry["line"]}: not checked ({entry["reason"]}) "{shorten(entry["quote"], 80)}"'
            for entry in self.not_checked
        ]
        return lines
