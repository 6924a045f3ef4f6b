"""Saying what a source says without quoting it. A model paraphrases; this is what code can do."""

import re
from collections.abc import Callable, Iterator, Sequence

RUN_OF_WORDS = 8
Run = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]+")
_FILLER = re.compile(
    r"(?<![^\s(\"])(?:[Tt]he|is|are|was|were|[Aa]n|(?:a|^A)(?= [a-z\d])(?! (?:day|night|week|month|year))"
    r"|der|das|eine?|les?|la|el|los|het|een) (?=\S)"
)
_SAME_SENSE = {
    "and": "&",
    "und": "&",
    "with": "w/",
    "without": "w/o",
    "patient": "pt",
    "daily": "each day",
    "nightly": "each night",
    "every": "each",
    "because": "as",
    "approximately": "about",
    "after": "following",
    "before": "prior to",
    "until": "till",
    "should": "ought to",
}
_INDISPENSABLE = re.compile(
    r"no[trn]?|never|denie[sd]|or|if|t|nicht|kein\w*|pas|ne|niet|geen|n[aã]o|sin|sem|m?[cµ]?g|[md]?l|iu|w|o"
)
_STANDS_ALONE = re.compile(r"(?<!\S)(?<!\d )[^\W\d_]+(?![\w/'-])")
_LIST_SEPARATOR = re.compile(r"[,;:|\t]")


def runs_in(text: str) -> set[Run]:
    """Every `RUN_OF_WORDS` words in a row. Numbers are facts, the same in any wording, and do not count."""
    words = _WORD.findall(text.casefold())
    return set(zip(*(words[skip:] for skip in range(RUN_OF_WORDS)), strict=False))


def terse(text: str) -> str:
    """`text` in the clipped style of a chart, which loses no fact."""
    return _FILLER.sub("", text).replace(" and ", " & ")


def unquoted(text: str, is_quoted: Callable[[Run], bool]) -> str:
    """`text` with each quoted run broken, apart from bare lists of terms, which no edit would leave whole."""
    # An edit can join the words around it into a new run, so each one is followed by a new search.
    while edit := next(filter(None, (_edit(text, run) for run in _quoted_runs(text, is_quoted))), None):
        start, end, replacement = edit
        text = text[:start] + replacement + text[end:]
    return text


def _quoted_runs(text: str, is_quoted: Callable[[Run], bool]) -> Iterator[Sequence[re.Match[str]]]:
    words = list(_WORD.finditer(text))
    folded = [word[0].casefold() for word in words]
    for first in range(len(words) - RUN_OF_WORDS + 1):
        if is_quoted(tuple(folded[first : first + RUN_OF_WORDS])):
            yield words[first : first + RUN_OF_WORDS]


def _edit(text: str, run: Sequence[re.Match[str]]) -> tuple[int, int, str] | None:
    """The least harmful change: drop an article, say a word differently, or mark a short word as left out."""
    for word in reversed(run):
        if filler := _FILLER.match(text, word.start()):
            return *filler.span(), ""
    for word in reversed(run):
        if word[0] in _SAME_SENSE:
            return *word.span(), _SAME_SENSE[word[0]]
    # A word after a number is its unit, and one that is joined to another is half of a term.
    alone = [word for word in reversed(run) if _STANDS_ALONE.match(text, word.start())]
    spare = [word for word in alone if not _INDISPENSABLE.fullmatch(word[0].casefold())]
    if not spare or len(_LIST_SEPARATOR.findall(text, run[0].start(), run[-1].end())) > 1:
        return None
    return *min(spare, key=lambda word: (not word[0].islower(), len(word[0]))).span(), "…"
