"""The seam through which a pack's own records and files are stored."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from loccit._sources.folder.volume import Redactor, Volume

if TYPE_CHECKING:
    from loccit._pack.model.notes import Note
    from loccit._pack.model.record import Record


class PackRedactor(Redactor):
    """Like its base, it changes nothing."""

    def refresh(self, notes: Iterable["Note"]) -> None:
        """Mask in older notes what has been learned since they were written."""

    def guard_record(self, record: "Record") -> None:
        """The last pass, over everything that a pack knows."""

    def kept_section(self, note: "Note", volume: Volume, path_on_disk: str) -> str:
        """What the user chose to keep of the source at the end of a note's file, and nowhere else."""
        return ""

    def mask_page(self, text: str) -> str:
        """A file of the pack that a person has written in."""
        return text

    def remembered(self) -> str:
        """What has been learned, as a later build can recall it."""
        return ""

    def hits(self, files: Mapping[str, bytes]) -> dict[str, str]:
        """For each file that holds what should be hidden, the masked surroundings."""
        return {}

    def require_clean(self, files: Mapping[str, bytes]) -> None:
        """Raise if there is a hit."""


PLAIN = PackRedactor()
