"""What follows a claim in its note, where a later document replaces it."""

import posixpath

from loccit._pack.render.page import View
from loccit._store.markdown import escape, link


def replacement_marks(view: View) -> dict[str, str]:
    """Markdown with a space before it, by claim ID."""
    marks: dict[str, str] = {}
    for item in view.record.conflicts.get("amendments", []):
        later = [side for side in item["sides"] if side["claim"] not in item["replaced"]]
        label = "Changed for a time by" if item["temporary"] else "Replaced by"
        for side in item["sides"]:
            if side["claim"] and side["claim"] in item["replaced"]:
                folder = posixpath.dirname(view.note_files[side["source"]])
                cited = (
                    f"{link(other['source'], posixpath.relpath(view.note_files[other['source']], folder))} "
                    f"→ src ({escape(other['loc'])})"
                    for other in later
                )
                marks[side["claim"]] = marks.get(side["claim"], "") + f" — {label} {'; '.join(cited)}"
    return marks
