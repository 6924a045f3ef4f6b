"""The texts of an ingest run, kept by hash so that orders can name them and replay needs no original."""

from functools import cache

from loccit._corpus.ingest.conversion import Converted
from loccit._corpus.quotes.texts import quotable_source, without_notes
from loccit._evidence.quotes.markdown_texts import QuotableText
from loccit._store.files import Json, confined, fingerprint, read_versioned, write_json
from loccit._work.run import Run


class RunTexts:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.get = cache(self._get)
        self.quotable = cache(self._quotable)

    def put(self, content: Json) -> str:
        key = fingerprint(content, 24)
        if not (path := confined(self.run.folder, f"texts/{key}.json")).exists():
            write_json(path, {"schema_version": 1, **content})
        return key

    def _get(self, key: str) -> Json:
        return read_versioned(confined(self.run.folder, f"texts/{key}.json"))

    def text(self, key: str) -> str:
        return str(self.get(key)["text"])

    def converted(self, key: str) -> Converted:
        return Converted(self.text(key), self.get(key).get("addresses", []))

    def _quotable(self, key: str) -> QuotableText:
        return quotable_source(self.text(key))

    def chunk(self, payload: Json) -> str:
        return self.text(payload["text"])[payload["start"] : payload["end"]]

    def chunk_words(self, payload: Json) -> str:
        return without_notes(self.text(payload["text"]))[payload["start"] : payload["end"]]
