"""Full-text search over passages in SQLite: the tables, the query and the ranking.

Generated servers embed this file's source, so it and what it imports keep to the standard library.
FTS5 finds candidates by BM25. They are then ranked also by how much of the query their best sentence,
their heading and their file cover, and by words that stand side by side as they do in the query.
"""

import math
import re
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from loccit._evidence.pinned_sentences import pinned_clauses_of
from loccit._sources.marks import labels_open_after

EXCERPT_LENGTH = 1_000
_MOST_QUERY_WORDS = 256
_LONGEST_PHRASE = 12
_CANDIDATES = 40
_SATURATION, _LENGTH_PENALTY = 1.2, 0.6  # BM25's k1 and b.
_PREFIX_LENGTH, _PREFIX_WEIGHT = 5, 0.6
_PAIR_WEIGHT, _STOP_WORD_WEIGHT = 0.4, 0.4
_SENTENCE_WEIGHT, _HEADING_WEIGHT, _FILE_WEIGHT = 1.0, 0.3, 0.6

# Marks (M*) belong to their word, or Hindi and Arabic would fall apart into letters.
_TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
TABLES = (
    "CREATE TABLE passages (id INTEGER PRIMARY KEY, path TEXT, citation TEXT, text TEXT, heading TEXT)",
    "CREATE INDEX passages_by_path ON passages (path)",
    f"CREATE VIRTUAL TABLE words USING fts5(body, heading, {_TOKENIZER})",
)
_SCRATCH_TABLES = (
    f"CREATE VIRTUAL TABLE sentences USING fts5(body, content = '', {_TOKENIZER})",
    "CREATE VIRTUAL TABLE places USING fts5vocab(sentences, instance)",
)

# Scripts written without spaces (and Korean, which joins particles to words) are indexed by character.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff]"
)
_CAMEL_HUMP = re.compile(r"[A-Z](?:(?<=[a-z]{2}[A-Z])|(?<=[A-Z]{3})(?=[a-z]{2}))")
_CAMEL_WORD = re.compile(r"[A-Za-z]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff\u0591-\u05bd\u064b-\u0652]")
_STOP_WORDS = frozenset(
    """a about an and any are as at be been by can could did do does for from had has have how if in into is
    it its many much of on or s should that the their there these this those to was were what when where
    which who whom whose why will with would
    das dem den der des ein eine einer ist im mit und von wann warum welche welchem welchen welcher welches
    wer wie wo wurde wurden zu
    de du est et la le les où pourquoi quand que quel quelle qui un une
    een het hoe van waar wanneer wat welke
    como cual cuál cuándo cómo del dónde el en las los qué qual quando quem quién um uma""".split()  # noqa: SIM905
)
_QUOTED = re.compile(r'"([^"]+)"')
_JOINED_WORDS = re.compile(r"\b\w+(?:[-._/:,]\w+)+")
_LONGEST_QUERY = 40 * _MOST_QUERY_WORDS
_MOST_ROWS = 2**31  # Any top_k must still fit an SQLite integer.


class Passage(NamedTuple):
    citation: str
    text: str
    heading: str = ""
    """Words that describe the passage from outside, such as its section's title."""


class Hit(NamedTuple):
    path: str
    citation: str
    excerpt: str
    score: float


class _Term(NamedTuple):
    """One word of a query, or several that must stand together, such as the parts of 1.2.3."""

    words: tuple[str, ...]
    weight: float
    is_pair: bool = False
    is_prefix: bool = False

    @property
    def phrase(self) -> str:
        # Words hold no quotation mark, so no operator gets through.
        quoted = '"' + " ".join(self.words) + '"'
        return f"{quoted}*" if self.is_prefix else quoted


def create_tables(database: sqlite3.Connection) -> None:
    for statement in TABLES:
        database.execute(statement)


def add_passages(database: sqlite3.Connection, path: str, passages: Iterable[Passage]) -> None:
    """Index all the passages of `path`. They get consecutive IDs, which a search within one file uses."""
    (first,) = database.execute("SELECT coalesce(max(id), 0) + 1 FROM passages").fetchone()
    rows = [
        (number, path, _storable(citation), _storable(text), _storable(heading))
        for number, (citation, text, heading) in enumerate(passages, first)
    ]
    database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
    database.executemany(
        "INSERT INTO words (rowid, body, heading) VALUES (?, ?, ?)",
        [(number, _indexable(text), _indexable(heading)) for number, _, _, text, heading in rows],
    )


def remove_passages(database: sqlite3.Connection, path: str) -> None:
    database.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (path,))
    database.execute("DELETE FROM passages WHERE path = ?", (path,))


def search_passages(
    database: sqlite3.Connection,
    query: str,
    top_k: int = 3,
    paths: Iterable[str] | None = None,
) -> list[Hit]:
    """The best passages for any text at all, among all files or only those in `paths`."""
    terms = _terms(query)
    if not terms or top_k < 1:
        return []
    rows = _candidates(database, terms, min(max(_CANDIDATES, 2 * top_k), _MOST_ROWS), paths)
    if not rows:
        return []
    weights = [term.weight * rarity for term, rarity in zip(terms, _rarities(database, terms), strict=True)]
    sentences = [pinned_clauses_of(text) for _, _, text, _ in rows]
    texts = [text for row, parts in zip(rows, sentences, strict=True) for text in (row[3], *parts)]
    counts = iter(_count_terms(terms, texts))
    usual_length = sum(len(row[2]) for row in rows) / len(rows) or 1
    hits = []
    in_file: defaultdict[str, set[int]] = defaultdict(set)
    for (path, citation, text, _), parts in zip(rows, sentences, strict=True):
        in_heading, in_sentences = next(counts), [next(counts) for _ in parts]
        cover = [sum(weights[term] for term in found) for found in in_sentences]
        score = _bm25(in_sentences, weights, len(text) / usual_length) + _SENTENCE_WEIGHT * max(cover)
        score += _HEADING_WEIGHT * sum(weights[term] for term in in_heading)
        hits.append((score, path, citation, parts, cover.index(max(cover))))
        in_file[path].update(*in_sentences)
    bonus = {path: _FILE_WEIGHT * sum(weights[term] for term in found) for path, found in in_file.items()}
    hits = [(hit[0] + bonus[hit[1]], *hit[1:]) for hit in hits]
    hits.sort(key=lambda hit: (-hit[0], hit[1]))
    return [
        Hit(path, citation, _excerpt(parts, best, terms, weights, EXCERPT_LENGTH), round(score, 4))
        for score, path, citation, parts, best in hits[:top_k]
    ]


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", " ")


def _plain(text: str) -> str:
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("ß", "ss")
    return _UNSPACED.sub(lambda match: f" {match[0]} ", text)


def _indexable(text: str) -> str:
    """`text` as the tokenizer should see it, followed by the parts of its camelCase names."""
    text = _plain(text)
    if not _CAMEL_HUMP.search(text):
        return text
    names = [word for word in _CAMEL_WORD.findall(text) if not word.islower() and _CAMEL_HUMP.search(word)]
    return text + " " + _CAMEL_HUMP.sub(r" \g<0>", " ".join(names))


def _words(text: str) -> list[str]:
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()


def _terms(query: str) -> list[_Term]:
    query = _indexable(_storable(query[:_LONGEST_QUERY])).lower()
    words = _words(query)[:_MOST_QUERY_WORDS]
    weight = {word: _STOP_WORD_WEIGHT if word in _STOP_WORDS else 1.0 for word in words}
    terms = [_Term((word,), weight[word]) for word in weight]
    terms += [
        _Term(pair, _PAIR_WEIGHT * min(map(weight.__getitem__, pair)), True) for pair in pairwise(words)
    ]
    wholes = [*_QUOTED.findall(query), *_JOINED_WORDS.findall(query)]
    phrases = [tuple(_words(whole)[:_LONGEST_PHRASE]) for whole in wholes[:_MOST_QUERY_WORDS]]
    terms += [_Term(phrase, 1.0) for phrase in phrases if len(phrase) > 1]
    # The stemmer knows only English endings, and keeps "resident" from "residential" or a compound.
    long_words = [
        word for word in weight if len(word) > _PREFIX_LENGTH and weight[word] == 1 and word.isalpha()
    ]
    terms += [_Term((word[:_PREFIX_LENGTH],), _PREFIX_WEIGHT, is_prefix=True) for word in long_words]
    return list({term.phrase: term for term in terms}.values())


def _telling_terms(terms: list[_Term]) -> list[_Term]:
    """The terms of which a hit needs one: no stop word, and no single character out of a longer word."""
    pairs = [term for term in terms if term.is_pair and all(map(_UNSPACED.match, term.words))]
    paired = {(word,) for term in pairs for word in term.words}
    words = [term for term in terms if term.weight == 1 and term.words not in paired]
    # A prefix widens a question. A look-up of a word or two must not return words that merely start alike.
    prefixes = [term for term in terms if term.is_prefix] if len(words) > 2 else []
    return pairs + words + prefixes or terms


def _candidates(
    database: sqlite3.Connection, terms: list[_Term], limit: int, paths: Iterable[str] | None
) -> list[tuple[str, str, str, str]]:
    expression = " OR ".join(term.phrase for term in _telling_terms(terms))
    select = f"SELECT bm25(words, 1, {_HEADING_WEIGHT}) AS score, rowid FROM words WHERE words MATCH ?"
    if paths is None:
        found = database.execute(f"{select} ORDER BY score LIMIT ?", (expression, limit)).fetchall()
    else:
        ranges = "SELECT min(id), max(id) FROM passages WHERE path = ?"
        found = []
        for first, last in _merged(database.execute(ranges, (path,)).fetchone() for path in set(paths)):
            within = f"{select} AND rowid BETWEEN ? AND ? ORDER BY score LIMIT ?"
            found += database.execute(within, (expression, first, last, limit))
    row = "SELECT path, citation, text, heading FROM passages WHERE id = ?"
    return [database.execute(row, (number,)).fetchone() for _, number in sorted(found)[:limit]]


def _merged(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(pair for pair in ranges if pair[0]):
        merged.append((merged.pop()[0] if merged and merged[-1][1] + 1 == first else first, last))
    return merged


def _rarities(database: sqlite3.Connection, terms: list[_Term]) -> list[float]:
    (total,) = database.execute("SELECT count(*) FROM passages").fetchone()
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    holders = [database.execute(count, (f"body: {term.phrase}",)).fetchone()[0] for term in terms]
    return [math.log(1 + (total - number + 0.5) / (number + 0.5)) for number in holders]


def _count_terms(terms: list[_Term], texts: list[str]) -> list[Counter[int]]:
    """How often each text holds each term, by the term's index. A scratch table does the stemming."""
    keys = [[(word, term.is_prefix) for word in term.words] for term in terms]
    words = list(dict.fromkeys(key for term_keys in keys for key in term_keys))
    scratch = sqlite3.connect(":memory:")
    try:
        for statement in _SCRATCH_TABLES:
            scratch.execute(statement)
        insert = "INSERT INTO sentences (rowid, body) VALUES (?, ?)"
        scratch.executemany(insert, enumerate([word for word, _ in words], -len(words)))
        stems = {words[row]: stem for stem, row in scratch.execute("SELECT term, doc FROM places")}
        scratch.executemany(insert, enumerate(map(_indexable, texts)))
        select = "SELECT doc, offset FROM places WHERE term BETWEEN ? AND ? AND doc >= 0"
        places: defaultdict[tuple[str, bool], set[tuple[int, int]]] = defaultdict(set)
        for (word, is_prefix), stem in stems.items():
            last = f"{stem}\uffff" if is_prefix else stem
            places[word, is_prefix].update(scratch.execute(select, (stem, last)))
    finally:
        scratch.close()
    counts: list[Counter[int]] = [Counter() for _ in texts]
    for index, (first, *rest) in enumerate(keys):
        starts = places[first]
        for step, key in enumerate(rest, 1):
            starts = {(row, offset) for row, offset in starts if (row, offset + step) in places[key]}
        for row, _ in starts:
            counts[row][index] += 1
    return counts


def _bm25(in_sentences: list[Counter[int]], weights: list[float], relative_length: float) -> float:
    counts: Counter[int] = Counter()
    for found in in_sentences:
        counts.update(found)
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length)
    return sum(weights[term] * n * (_SATURATION + 1) / (n + damping) for term, n in counts.items())


def _excerpt(sentences: list[str], best: int, terms: list[_Term], weights: list[float], length: int) -> str:
    """At most `length` characters around the best sentence, with an ellipsis wherever text was cut."""
    text = "".join(sentences)
    if len(text) <= length:
        return text.strip()
    if len(sentences[best]) > length - 2:
        # The best sentence alone is too long, so choose again among short runs of words.
        size = max(1, length // 4)
        sentences = re.findall(rf"(?s).{{1,{size}}}(?:\s|$)|.{{1,{size}}}", text)
        cover = [sum(weights[term] for term in found) for found in _count_terms(terms, sentences)]
        best = cover.index(max(cover))
    first, last, room = best, best, length - 2 - len(sentences[best])
    while True:
        before = first, last
        if last + 1 < len(sentences) and len(sentences[last + 1]) <= room:
            last += 1
            room -= len(sentences[last])
        if first > 0 and len(sentences[first - 1]) <= room:
            first -= 1
            room -= len(sentences[first])
        if before == (first, last):
            kept = "".join(sentences[first : last + 1]).strip()
            opening = "".join([*labels_open_after("".join(sentences[:first])), "…" if first > 0 else ""])
            closing = "…" if last + 1 < len(sentences) else ""
            return f"{opening}{kept}{closing}"[:length]
