"""The scrub: the rules that leave no doubt, applied to whole files, in which most words are Loccit's own."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from loccit._bundle import PACKAGE
from loccit._errors import RefusalError
from loccit._evidence.redaction.redact import Identifier, KnownIdentifiers, Redaction, masked_snippet, redact
from loccit._pack.privacy.names import GENERIC_WORDS, OPAQUE

KEPT_HEADING = "## Kept from the source"
GENERATED = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:?\d\d:?\d\dZ(?:\+[0-9a-f]{8})?"
    rf"|\b{OPAQUE}|\b(?=\d*[a-f])[0-9a-f]{{10,64}}\b"
    r"|\bL\d{1,6}(?:-L\d{1,6})?\b|\bp\d+ §[\w.]+|![A-Z]{1,3}\d+(?::[A-Z]{1,3}\d+)?"
    r"|^(?:size|lines|lines_total|lines_read): \d+$|^<!-- linked: #[0-9a-f]+ -->$"
)
# Fields that code fills with IDs, addresses, times and fixed words, which masking could only damage.
_GENERATED_FIELDS = frozenset(
    {"id", "note", "key", "keys", "salt", "seed", "basis", "pin", "loc", "at", "sha256", "content"}
    | {"scanned_at", "$schema", "producer_version", "extractor", "model", "role", "type", "origin"}
    | {"confidence", "written_confidence", "verdict", "grade", "kind", "amount", "unit", "value"}
)
_HASH = re.compile(r"[0-9a-f]{10}|[0-9a-f]{16}|[0-9a-f]{32}|[0-9a-f]{64}")
_SHORTEST_CERTAIN_NUMBER = 6
_WORD = re.compile(r"[^\W\d_]+")
_ASCII_WORD = re.compile(r"[a-z]+")


class ScrubError(RefusalError):
    def __init__(self, file: str, snippet: str) -> None:
        super().__init__(
            f"Redaction scrub found PHI in {file}: {snippet}\n"
            "The staging area was deleted and nothing was published. Transcripts and logs may still hold it. "
            "Leave that source out, or, if this is no identifier, build with --redaction=no-scrub."
        )


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with `change` applied to every text that code did not generate."""
    if isinstance(value, dict):
        return {k: item if k in _GENERATED_FIELDS else each_text(item, change) for k, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


class Scrubber:
    def __init__(self, known: KnownIdentifiers) -> None:
        self._known = known
        self._clean: set[str] = set()

    def find(self, text: str) -> Iterator[Identifier]:
        """Remembered identifiers, unless they could be Loccit's own words: a patient may be called Page."""
        for found in self._known.find(text):
            words = _WORD.findall(text[found.start : found.end].lower())
            digits = sum(map(str.isdecimal, text[found.start : found.end]))
            if digits >= _SHORTEST_CERTAIN_NUMBER or (words and not _own_words().issuperset(words)):
                yield found

    def scrubbed(self, text: str) -> Redaction:
        if text in self._clean or _HASH.fullmatch(text):
            return Redaction(text, [])
        redaction = redact(text, self, exempt=GENERATED, certain_only=True)
        self._clean.add(redaction.text)
        return redaction

    def hit_in(self, file: str, data: bytes) -> str | None:
        """The masked surroundings of the first identifier in a file or in its name."""
        for text in (file, *_texts_in(file, data.decode("utf-8", "replace"))):
            redaction = self.scrubbed(text)
            if redaction.spans:
                # The guessing rules run too, so that the message gives away no neighbour.
                return redact(masked_snippet(redaction), self._known).text
        return None


def _texts_in(file: str, content: str) -> list[str]:
    if not file.endswith((".json", ".jsonl")):
        return content.split("\n")
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    for piece in content.split("\n") if file.endswith(".jsonl") else [content]:
        try:
            each_text(json.loads(piece), collect)
        except ValueError:
            texts += piece.split("\n")
    return texts


@cache
def _own_words() -> frozenset[str]:
    """The words of every string that the code for packs and readers can write. Only a hit needs them."""
    words = set(GENERIC_WORDS)
    for module in (
        *PACKAGE.glob("_pack/**/*.py"),
        *PACKAGE.glob("_sources/**/*.py"),
        *PACKAGE.glob("_audit/*.py"),
        *PACKAGE.glob("_review/*.py"),
    ):
        for node in ast.walk(ast.parse(module.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                words.update(_ASCII_WORD.findall(node.value.lower()))
    return frozenset(words)
