"""Recognising files of secrets, and the output of an earlier run."""

import codecs
import json
import re
from pathlib import Path

from loccit._store.markdown import heading, scan_lines
from loccit._store.markdown.frontmatter_scanner import find_frontmatter

_SECRET_NAME = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-](?![^/]*(?:example|sample|template|dist|defaults|schema))[^/]+)?
      | (?!example|sample|template)[^/]+\.env | \.envrc
      | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?
      | [._]netrc | \.pgpass | \.htpasswd | \.git-credentials | \.pypirc | \.aws/credentials
      | \.?(?:secrets|credentials)\.(?:json|ya?ml|toml)
      | [^/]+\.(?:p12|pfx|jks|keystore|ppk|kdbx)
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(
    r"^(?:-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1)", re.M
)
_BARE_KEY = re.compile(r"\s*[\w+/=-]{16,}\s*")

_FIELD = re.compile(r"""^["']?(\w+)["']?[ \t]*:[ \t]*["']?([\w-]*)""", re.MULTILINE)
_PRODUCERS = ("deep-context", "loccit")
# Only at the very start, so that a page or program which merely mentions these marks is still read.
_GENERATED_PAGE_OR_SERVER = re.compile(
    r"""\s*<!doctype html>\s*<html[^>]*>\s*<head>\s*"""
    r"""(?:<meta[^>]*>\s*)*?<meta name="generator" content="loccit review">"""
    r"|# generated_by: deep-context\n"
    r"""|\s*\{\s*"generated_by": "loccit review",""",
    re.IGNORECASE,
)
_REPORT_TITLE = re.compile(
    r"(?:Context Pack|Digest|Cross-pack links): .+|Changes since \d{4}-\d\d-\d\d[T ]\d\d:\d\d.*"
    r"|Red Team Findings|Self-Test Calibration|Source-Derived Omission Probe"
)
_CHANGES_REPORT = re.compile(r"^# Changes since .*\n(?:.*\n)*?## Added \(\d+\)", re.MULTILINE)
# In a program, "# Digest: ..." is a comment.
_MAY_HOLD_HEADINGS = re.compile(r"\.(?:md|markdown|txt)(?:\W|$)|^[^.]*$", re.IGNORECASE)
# These have no telling shape of their own. In a copy of a pack, the manifest beside them tells.
_PACK_EVIDENCE = ("claims.jsonl", "notes.jsonl", "corrections.jsonl", "audits.json", "findings.json")
_MAX_PACK_JSON_BYTES = 32 << 20


def is_secret_name(path: str) -> bool:
    return bool(_SECRET_NAME.search(path))


def is_key_file(name: str, opening: str) -> bool:
    """Whether a file is a private key. A document or program that only holds one is read, and masked."""
    if name.lower().endswith((".pem", ".key")):
        return bool(_PRIVATE_KEY.search(opening) or _BARE_KEY.fullmatch(opening))
    return bool(_PRIVATE_KEY.match(opening.lstrip()))


def opening_text(head: bytes) -> str:
    """A file's first bytes, decoded well enough to find ASCII markers in them."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    else:
        encoding, head = "utf-8", head.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    text = head.decode(encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_earlier_output(path: str, name: str, opening: str) -> bool:
    if _GENERATED_PAGE_OR_SERVER.match(opening):
        return True
    if opening.lstrip().startswith("{"):
        if name in _PACK_EVIDENCE and '"schema_version"' in opening:
            return _is_pack_json(Path(path).with_name("manifest.json"))
        may_be_ours = any(key in opening for key in ('"run_id"', '"source_files"', '"sha256"'))
        return may_be_ours and _is_pack_json(Path(path))
    if frontmatter := find_frontmatter(opening):
        fields = dict(_FIELD.findall(frontmatter.text))
        if fields.get("generated_by") in _PRODUCERS or {"path", "sha256", "scanned_at"} <= fields.keys():
            return True
        opening = opening[frontmatter.end :]
    return bool(_MAY_HOLD_HEADINGS.search(name)) and _has_report_title(opening)


def _has_report_title(text: str) -> bool:
    level, title = next(filter(None, map(heading, scan_lines(text))), (0, ""))
    if level != 1:
        return False
    return bool(
        _REPORT_TITLE.fullmatch(title) or (title.startswith("Changes") and _CHANGES_REPORT.search(text))
    )


def _is_pack_json(path: Path) -> bool:
    try:
        is_small_file = path.is_file() and path.stat().st_size <= _MAX_PACK_JSON_BYTES
        value = json.loads(path.read_bytes()) if is_small_file else None
    except (OSError, ValueError, RecursionError):
        return False
    if not isinstance(value, dict):
        return False
    run = value["run"] if isinstance(value.get("run"), dict) else value
    sources = value.get("source_files", value.get("files"))
    lists_sources = isinstance(sources, list) and all(
        isinstance(source, dict) and "path" in source for source in sources
    )
    is_run = "run_id" in run and "coverage" in run
    has_notes = isinstance(value.get("notes"), list) and ("run_id" in run or "source_files" in value)
    is_index = is_run and not value.keys().isdisjoint(("files_total", "hot_files", "orphans"))
    return is_index or (lists_sources and (is_run or has_notes))
