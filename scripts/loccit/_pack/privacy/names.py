"""The names that a medical pack may use. No rule tells a surname from a word, so only listed words pass."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path, PurePosixPath

from loccit._pack.folder.listing import list_files
from loccit._pack.model.settings import Settings
from loccit._sources.document import Document, UnreadableError
from loccit._sources.folder.inventory import Exclusion, Inventory, SkippedSymlink
from loccit._sources.folder.survey import ON_DISK, Hasher, Naming, Survey, take_survey
from loccit._store.files import fingerprint

OPAQUE = r"(?:file|link|path)-[0-9a-f]+(?:-\d+)?"
HIDDEN_FOLDER = "medical folder"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# No diagnosis belongs here, and no word that is also a common name.
GENERIC_WORDS = _words(
    """admin admission admissions allergies and annual appointment appointments archive archived assessment
    attachments backup backups billing build cache care cases chart charts checkup claims clinic clinical
    consent consult consultation consults contents context copy correspondence ct data discharge dist doc docs
    document documents draft drafts ds ecg ekg email emails emergency encounter encounters env exam export
    exports file files final folder follow followup for form forms git gitignore handover health history
    hospital images imaging immunizations index inpatient insurance intake invoice invoices lab laboratory
    labs latest letter letters list lists log logs medical medication medications meds misc modules mri node
    note notes nursing of old operative orders other outpatient overview panel pathology patient patients
    pharmacy photos physical plan plans policy prescription prescriptions private problem procedure procedures
    progress protocol radiology raw readme record records referral referrals report reports result results
    review scan scans schedule sheet soap statement store summaries summary table temp template templates test
    tests therapy tmp to todo treatment ultrasound up v vaccinations venv visit visits vitals xray"""
)
_EXTENSIONS = _words(
    """bak cfg csv dcm doc docx eml gif gz heic hl7 htm html ini ipynb jpeg jpg js json jsonl log markdown md
    mp3 mp4 ndjson odp ods odt pdf png ppt pptx py r rst rtf sh sql tex tif tiff toml ts tsv txt xls xlsm xlsx
    xml yaml yml zip"""
)
_EXTENSION = re.compile(rf"\.(?:{'|'.join(sorted(_EXTENSIONS))})\b", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\x00-\x7f]")
_PATH_OR_PATTERN = re.compile(r"[:/*(\"'`]|\w\.\w")
# One serial number or one year says nothing. Two numbers may be a date, and a longer one a record.
_HARMLESS_NUMBER = re.compile(r"[0-8]?\d|20[0-4]\d")


def is_generic(name: str) -> bool:
    """Whether a path, a pattern or a sheet's name is made only of words that identify nobody."""
    words = _WORD.findall(_EXTENSION.sub(" ", name))
    others = [word for word in words if word.lower() not in GENERIC_WORDS]
    return len(others) <= 1 and all(map(_HARMLESS_NUMBER.fullmatch, others))


class OpaqueNaming(Naming):
    """Keeps the names that identify nobody, and gives every other file an ID."""

    def hides(self, path: str) -> bool:
        return not is_generic(path)

    def folder(self, name: str) -> str:
        return name if is_generic(name) else HIDDEN_FOLDER

    def mentioned(self, written: str) -> str:
        return mentioned_name(written)

    def modified(self, moment: datetime) -> datetime:
        # A record is often saved on the day of the visit.
        return datetime(moment.year, 1, 1, tzinfo=timezone.utc)

    def survey(self, on_disk: Survey) -> Survey:
        names = file_names((source.path, source.sha256) for source in on_disk.sources)
        sources = [replace(source, path=names[source.path], naming=self) for source in on_disk.sources]
        # The order of the names on disk would give away their initials.
        sources.sort(key=lambda source: source.path)
        return Survey(on_disk.root, _discreet_inventory(on_disk.inventory, names), sources, self)

    def document(self, document: Document) -> Document:
        return _discreet_document(document)

    def error(self, error: UnreadableError, path: str) -> UnreadableError:
        return UnreadableError(_without_file_names(error.reason), path)


OPAQUE_NAMES = OpaqueNaming()


def survey_for(
    root: Path, settings: Settings, inventory: Inventory | None = None, hasher: Hasher | None = None
) -> Survey:
    """The files that a pack's settings admit, under the names that it may use."""
    naming = OPAQUE_NAMES if settings.medical else ON_DISK
    return take_survey(root, inventory or list_files(root, settings), naming, hasher)


def mentioned_name(written: str) -> str:
    """A file that a source names, and that is not in the folder."""
    return written if is_generic(written) else f"[REDACTED:id]{_extension(written)}"


def link_name(link: SkippedSymlink) -> str:
    """It depends on the target too, so that the review of one link never passes for another's."""
    return link.path if is_generic(link.path) else f"link-{fingerprint([link.path, link.target_realpath], 6)}"


def file_names(hashes: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """The pack's name for each path on disk, given its content hash. Files without a hash are numbered."""
    names, seen = {}, Counter[str]()
    for path, sha256 in hashes:
        if is_generic(path):
            names[path] = path
            continue
        stem = f"file-{(sha256 or '0')[:10]}"
        seen[stem] += 1
        number = f"-{seen[stem]}" if seen[stem] > 1 or not sha256 else ""
        names[path] = f"{stem}{number}{_extension(path)}"
    return names


def _discreet_inventory(inventory: Inventory, names: dict[str, str]) -> Inventory:
    """`inventory` with no identifying name in what a manifest records of it."""
    numbers: dict[str, int] = {}

    def left_out(path: str) -> str:
        return path if is_generic(path) else f"path-{numbers.setdefault(path, len(numbers) + 1)}"

    def excluded(entry: Exclusion) -> Exclusion:
        # A reason may cite the rule that matched, and the file that holds the rule.
        cites_a_rule = _PATH_OR_PATTERN.search(entry.reason) and not is_generic(entry.path)
        return Exclusion(left_out(entry.path), "a rule of scope" if cites_a_rule else entry.reason)

    return replace(
        inventory,
        excluded=list(map(excluded, inventory.excluded)),
        skipped_symlinks=[
            SkippedSymlink(link_name(link), link.reason, "[REDACTED]") for link in inventory.skipped_symlinks
        ],
        prior_run_artifacts=list(map(left_out, inventory.prior_run_artifacts)),
        admitted_artifacts=[names.get(path) or left_out(path) for path in inventory.admitted_artifacts],
    )


def _discreet_document(document: Document) -> Document:
    """The same text, with nothing identifying in its addresses or in what its reader says about it."""
    places = [*(unit.loc for unit in document.units), *(gap.loc for gap in document.unread)]
    labels = dict.fromkeys(map(_sheet_of, places) if document.kind == "sheet" else ())
    hides = not all(map(is_generic, labels))
    sheets = {label: f"Sheet{number}" for number, label in enumerate(labels, 1) if hides}

    def address(loc: str) -> str:
        label = _sheet_of(loc)
        return sheets[label] + loc.removeprefix(label) if label in sheets else loc

    def remark(text: str) -> str:
        for label, shown in sheets.items():
            unquoted = re.escape(label.strip("'"))
            text = re.sub(rf"(?<!\w){unquoted}(?!\w)", shown, text)
        return _without_file_names(text)

    return replace(
        document,
        units=[unit._replace(loc=address(unit.loc)) for unit in document.units] if sheets else document.units,
        unread=[gap._replace(loc=address(gap.loc), reason=remark(gap.reason)) for gap in document.unread],
        remarks=list(map(remark, document.remarks)),
        end_marker=document.end_marker and "found",
    )


def _without_file_names(message: str) -> str:
    """A reader's message, which may name an attachment or a picture. Such a name can hold spaces."""
    named = rf"[^\s\":(][^\":]{{0,200}}?(?<=\S){_EXTENSION.pattern}"
    return re.sub(named, lambda match: mentioned_name(match[0]), message, flags=re.IGNORECASE)


def _sheet_of(loc: str) -> str:
    return loc.rpartition("!")[0] or loc


def _extension(path: str) -> str:
    suffix = PurePosixPath(path).suffix.lower()
    return suffix if suffix[1:] in _EXTENSIONS else ""
