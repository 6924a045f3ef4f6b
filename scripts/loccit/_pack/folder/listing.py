"""Which of a folder's files a pack takes, and what its manifest records of them."""

from collections import Counter
from pathlib import Path, PurePosixPath

from loccit._errors import RefusalError
from loccit._pack.model.settings import MAX_FILES, Settings
from loccit._sources.folder.inventory import Inventory, take_inventory
from loccit._sources.folder.survey import BINARY, Survey, SurveyedFile
from loccit._store.clock import timestamp
from loccit._store.files import Json

_FOLDERS_NAMED = 8


def list_files(root: Path, settings: Settings) -> Inventory:
    return take_inventory(root, include=settings.include, exclude=settings.exclude)


def require_within_cap(root: Path, inventory: Inventory) -> None:
    paths = [entry.path for entry in inventory.files if entry.skipped != BINARY]
    if len(paths) <= MAX_FILES:
        return
    folders = Counter(PurePosixPath(path).parts[0] + "/" if "/" in path else "./" for path in paths)
    largest = "\n".join(f"  {count:>6}  {folder}" for folder, count in folders.most_common(_FOLDERS_NAMED))
    raise RefusalError(
        f"{root} holds {len(paths)} files, and a pack takes {MAX_FILES}. Most are in:\n{largest}\n"
        "Name a narrower folder, leave some out with --exclude, or build it in parts with --split."
    )


def inventory_fields(survey: Survey) -> Json:
    """What was left out of a folder, and why."""
    inventory = survey.inventory
    return {
        "excluded": [entry._asdict() for entry in inventory.excluded],
        "skipped_symlinks": [entry._asdict() for entry in inventory.skipped_symlinks],
        "hardlinked_files": [
            {"path": source.path, "nlink": source.entry.nlink, "sha256": source.sha256}
            for source in survey.linked_outside
        ],
        "prior_run_artifacts": inventory.prior_run_artifacts,
        "admitted_artifacts": inventory.admitted_artifacts,
    }


def source_entry(source: SurveyedFile) -> Json:
    entry = source.entry
    return {
        "path": source.path,
        "sha256": source.sha256,
        "size": entry.size,
        "mtime": timestamp(source.modified),
        "via_symlink": entry.via_symlink and source.naming.mentioned(entry.via_symlink),
        "skipped": source.skipped,
    }
