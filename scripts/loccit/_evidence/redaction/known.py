"""A memory of identifiers that keeps only salted hashes, yet finds them again in any text."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Iterator

from loccit._errors import InputError
from loccit._evidence.language import fold, shape_of
from loccit._evidence.redaction.names import PARTICLES, PROVIDER_TITLES, TITLES
from loccit._evidence.redaction.patterns import Identifier
from loccit._evidence.redaction.words import CLINICAL_WORDS, DEPARTMENTS, NAME_WORDS, ORDINARY_WORDS
from loccit._store.files import Json, require_version
from loccit._store.schema import schema_errors

TYPES = (
    *("name", "provider", "mrn", "dob", "ssn", "address", "place", "zip", "phone", "email", "account"),
    *("license", "ip", "url", "biometric", "photo", "id", "date", "age", "diagnosis"),
)
_MOST_TOKENS = 24
# Words, the humps of AnnLee, runs of digits, and single characters of scripts without case.
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]")
_NO_NAME_PART = (
    TITLES
    | PROVIDER_TITLES
    | PARTICLES
    | DEPARTMENTS
    | {"jr", "sr", "md", "rn", "np", "phd", "ii", "iii", "st", "the", "and", "of", "patient"}
)
_FACILITY = re.compile(r"hospital|clinic|cent(?:er|re)|health|medical|practice|pharmacy|lab|institute")
_ALSO_A_WORD = ORDINARY_WORDS | CLINICAL_WORDS | NAME_WORDS
_BETWEEN_NAME_PARTS = re.compile(r"[\s,._()/-]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_SALT_BYTES = _HASH_BYTES = 16
# Ordinary words that spell this many letters of a name are no longer taken for chance.
_SHORTEST_RUN_OF_WORDS = 6


class KnownIdentifiers:
    """Case, accents, spacing and punctuation do not matter: `Ann Lee` is found in `LEE_ann.pdf`."""

    def __init__(self, salt: str | None = None) -> None:
        self._salt = bytes.fromhex(salt or secrets.token_hex(_SALT_BYTES))
        self._types: dict[str, str] = {}
        self._lengths: set[int] = set()

    def __len__(self) -> int:
        return len(self._types)

    def add(self, identifier: str, kind: str = "name") -> None:
        """Remember an identifier of one of `TYPES`, and each part of a person's name."""
        kind = kind if kind in TYPES else "id"
        spellings = [identifier]
        if kind == "name" or (kind == "provider" and not _FACILITY.search(identifier.lower())):
            parts = _BETWEEN_NAME_PARTS.split(_POSSESSIVE.sub("", identifier))
            parts = [part for part in parts if _key(part) not in _NO_NAME_PART]
            spellings += [*parts, "".join(parts), "".join(reversed(parts))]
        for key in map(_key, spellings):
            # One letter or two digits would match everywhere, and identify nobody.
            if len(key) > (2 if key.isdecimal() else 1):
                self._types.setdefault(self._hash(key), kind)
                self._lengths.add(len(key))

    def merge(self, other: "KnownIdentifiers") -> None:
        """Add what `other` remembers. It has the same salt, unless this one is still empty."""
        if not self._types:
            self._salt = other._salt
        self._types = other._types | self._types
        self._lengths |= other._lengths

    def find(self, text: str) -> Iterator[Identifier]:
        """The longest remembered identifier that starts at each word."""
        if not self._types:
            return
        longest = max(self._lengths)
        spans = [match.span() for match in _TOKEN.finditer(shape_of(text))]
        keys = [_key(text[start:end]) for start, end in spans]
        words = [
            text[start:end].islower() and key in _ALSO_A_WORD
            for key, (start, end) in zip(keys, spans, strict=True)
        ]
        for first, (start, _) in enumerate(spans):
            key, found = "", None
            for last in range(first, min(first + _MOST_TOKENS, len(spans))):
                key += keys[last]
                if len(key) > longest:
                    break
                end = spans[last][1]
                kind = self._types.get(self._hash(key)) if len(key) in self._lengths else None
                # Neither "long" nor "is a" names a Ms Long or an Isa.
                if kind and not (
                    all(words[first : last + 1]) and (first == last or len(key) < _SHORTEST_RUN_OF_WORDS)
                ):
                    found = Identifier(start, end, kind)
            if found:
                yield found

    def to_json(self) -> Json:
        return {
            "schema_version": 1,
            "salt": self._salt.hex(),
            "lengths": sorted(self._lengths),
            "hashes": dict(sorted(self._types.items())),
        }

    @classmethod
    def from_json(cls, value: object, place: object) -> "KnownIdentifiers":
        stored = require_version(value, 1, place)
        if errors := schema_errors("stored/evidence-identifiers", stored):
            raise InputError(f"{place}: {errors[0]}. Restore the file, or build the pack again.")
        known = cls(stored["salt"])
        known._types, known._lengths = dict(stored["hashes"]), set(stored["lengths"])
        return known

    def _hash(self, key: str) -> str:
        return hashlib.blake2b(key.encode(), key=self._salt, digest_size=_HASH_BYTES).hexdigest()


def _key(text: str) -> str:
    if not text.isascii():
        text = fold(unicodedata.normalize("NFKD", text.casefold()))
    return text.lower() if text.isalnum() else "".join(filter(str.isalnum, text.lower()))
