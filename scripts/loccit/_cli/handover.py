"""Handing a pack's claims to the other products, which may not import it."""

from pathlib import Path

from loccit._cli.output import warn
from loccit._errors import LoccitError
from loccit._evidence.checked_claim import CheckedClaim
from loccit._pack.model.layout import CONTEXT, MANIFEST
from loccit._sources.folder.hashing import hash_file


class PackClaims:
    """Looks for a pack in each folder above a file, nearest first. Each pack is opened once."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, dict[str, list[CheckedClaim]]] = {}

    def of(self, file: Path) -> list[CheckedClaim]:
        """The claims on `file`, if a pack has read it exactly as it is now."""
        file = file.parent.resolve() / file.name
        for folder in file.parents:
            if folder not in self._by_folder:
                self._by_folder[folder] = _claims_in(folder)
            claims = self._by_folder[folder].get(file.relative_to(folder).as_posix())
            if claims and file.is_file() and claims[0].sha256 == hash_file(file):
                return claims
        return []


def _claims_in(folder: Path) -> dict[str, list[CheckedClaim]]:
    try:
        if not (folder / CONTEXT / MANIFEST).is_file():
            return {}
        from loccit._pack.stored.open import open_pack
        from loccit._pack.use.handover import checked_claims

        return checked_claims(open_pack(folder))
    except (LoccitError, PermissionError) as error:
        warn(f"No claims were taken from the pack of {folder}: {error}")
        return {}
