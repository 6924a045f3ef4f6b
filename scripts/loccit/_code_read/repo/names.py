"""Names that are valid for a skill: lowercase letters, digits and single hyphens."""

import re
import unicodedata

from loccit._store.files import fingerprint

LONGEST_SKILL_NAME = 64
LONGEST_PROJECT_NAME = 36
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])")
_HASH_LENGTH = 6
_PLAIN_WORD = re.compile("[a-z0-9]+")


def kebab(text: str, *, split_camel_case: bool = False) -> str:
    """`text` in kebab-case. A name with no Latin letter or digit becomes a stable hash."""
    spaced = _WORD_START.sub("-", text) if split_camel_case else text
    plain = "".join(c for c in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(c))
    return "-".join(_PLAIN_WORD.findall(plain.casefold())) or f"x{fingerprint(text, _HASH_LENGTH)}"


def clipped(name: str, limit: int) -> str:
    if len(name) <= limit:
        return name
    ending = f"-{fingerprint(name, _HASH_LENGTH)}"
    return name[: limit - len(ending)].rstrip("-") + ending


def project_name(text: str) -> str:
    return clipped(kebab(text), LONGEST_PROJECT_NAME)


def skill_name(project: str, module: str | None = None) -> str:
    """The name, and so the folder, of a module's skill or of the index."""
    return clipped(f"{project}-dr-{module}" if module else f"{project}-dr", LONGEST_SKILL_NAME)
