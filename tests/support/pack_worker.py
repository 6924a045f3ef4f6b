"""An honest scripted worker for packs: it copies the source's words, and judges by comparing words.

Run as a program, it answers the order on stdin.
"""

import json
import re
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.orders import parse_order

DEAD = re.compile(r" ?\[(?:struck out|Deleted|Moved away|Hidden text|Placeholder)[^:\]]*: [^\]]*\]")
CAVEAT = re.compile(r" \[[^\]]*(?:quoted from an earlier message|is not ticked)\]")
SYNONYMS = {
    "will": "must", "shall": "must", "ought to": "should", "in event that": "if", "prior to": "before",
    "pursuant to": "under", "in accordance with": "in line with", "upon": "on", "because": "since",
    "said": "stated", "approximately": "about", "doesn't": "does not", "don't": "do not", "didn't": "did not",
    "can't": "cannot", "requires": "needs", "calls for": "needs", "located": "situated", "began": "started",
    "two": "2", "three": "3", "seven": "7", "twelve": "12", "thirty": "30",
}  # fmt: skip
SYNONYM = re.compile(rf"\b(?:{'|'.join(SYNONYMS)})\b")
SURE = {"confidence": "HIGH", "reason": "Only a change to the file would change it."}


class Item:
    """The sections of one item of an order."""

    def __init__(self, number):
        self.number = number
        self.sections = []

    def all(self, title_start):
        return [text for title, text in self.sections if title.startswith(title_start)]

    def __getitem__(self, title_start):
        return self.all(title_start)[0]

    @property
    def title(self):
        return self.sections[0][0]


def items_of(order):
    items, cited = {}, []
    for heading, shown in order.sections:
        if heading.startswith("Cited text"):
            cited = [("cited text", shown)]
        if match := re.match(r"Item (\d+): (.*)", heading):
            repeated = re.fullmatch(r"\(the same as in item (\d+)\)", shown)
            text = _repeated(items, int(repeated[1]), match[2]) if repeated else shown
            first = re.search(r"with the question and source of item (\d+)$", heading)
            shared = items[int(first[1])].sections[:-1] if first else cited
            items.setdefault(int(match[1]), Item(int(match[1]))).sections += [*shared, (match[2], text)]
    for item in items.values():
        item.sections += [(title, text) for title, text in order.sections if not title.startswith("Item ")]
    return list(items.values())


def _repeated(items, number, title):
    sections = [(name, text) for name, text in items[number].sections if len(text) > 200]
    alike = [text for name, text in sections if name == title or name.split()[0] == title.split()[0]]
    exact = [text for name, text in sections if name == title]
    return (exact or alike or [text for _, text in sections])[0]


def units_in(text):
    """(address, words) of each line of an excerpt that holds a live word."""
    found = re.findall(r"^\[([^\]\n]+)\](?: \(OCR\))? (?:… )?(.*)$", text, re.M)
    found = [(loc, DEAD.sub("", words)) for loc, words in found]
    return [(loc, words.strip()) for loc, words in found if re.search(r"[^\W_]", words)]


def lines_in(text):
    return [(int(number), line) for number, line in re.findall(r"^(\d+)\. (.*)$", text, re.M)]


def squeezed(text):
    return re.sub(r"[\W_]+", "", text).casefold()


def meaning(text):
    """The same for a sentence and for its rewording in a control."""
    text = " ".join(text.casefold().replace("$", " dollar ").replace("€", " euro ").split())
    text = re.sub(r" \(see [^()]*\)|(?<![\w-])the(?![\w-])", " ", text)
    text = " ".join(text.split())
    return SYNONYM.sub(lambda match: SYNONYMS[match[0]], text)


def words_of(excerpt):
    return squeezed(meaning(" ".join(words for _, words in units_in(excerpt))))


def pieces(words):
    return re.findall(r"\S.{0,300}(?:[^\W\d](?=\s)|$)|\S{1,300}", words)


def claims_on(text):
    return [
        {"type": "spec", "name": "Fact", "text": piece, "at": loc, "quote": piece}
        for loc, words in units_in(text)
        for piece in pieces(words)
        if len(piece.encode()) >= min(8, len(words)) and re.search(r"[^\W_]", piece)
    ]


def statement(line):
    return squeezed(meaning(CAVEAT.sub("", line.partition(": ")[2])))


def extract(item):
    claims = claims_on(item.sections[0][1])
    purpose = {key: claims[0][key] for key in ("text", "at", "quote")}
    return {"purpose": purpose, "claims": claims, "does_not_cover": ["Zymurgy"], **SURE}


def revise(item):
    return {"claims": claims_on(item["source text"]), **SURE}


def red_team(item):
    source = words_of(item["source"])
    cited = [(number, line) for number, line in lines_in(item["note"]) if line.startswith("[")]
    faults = [
        {"line": n, "issue": "Not in the source."} for n, line in cited if statement(line) not in source
    ]
    return {"faults": faults, "omissions": []}


def spot_check(item):
    supported = statement(item["claim"]) in words_of(item["cited text"])
    return {"supported": supported, "issue": "" if supported else "Not in the cited text."}


def is_stated(line, text):
    return statement(line) in words_of(text)


def misstates(lines, text, holds=is_stated):
    """Whether the only line that has most of its words from `text` does not say what that says."""
    own = set(re.findall(r"\w+", meaning(" ".join(words for _, words in units_in(text)))))
    said = {line: set(re.findall(r"\w+", meaning(line.partition(": ")[2]))) for _, line in lines}
    close = [line for line, words in said.items() if 2 * len(words & own) > min(len(words), len(own))]
    return len(close) == 1 and not holds(close[0], text)


def probe(item):
    lines = lines_in(item["lines"])
    noted = "".join(statement(line) for _, line in lines if "] Purpose" not in line)
    if lines and all(squeezed(meaning(words))[:40] in noted for _, words in units_in(item["slice"])[:1]):
        if misstates(lines, item["slice"]):
            return {"verdict": "missing", "missing": "A line misstates the slice."}
        return {"verdict": "covered", "lines": [number for number, _ in lines]}
    return {"verdict": "missing", "missing": "The slice is not in the note."}


def questions(item):
    quotes = [pieces(max((words for _, words in units_in(text)), key=len))[0] for text in item.all("passage")]
    return {
        "question": " And ".join(f"what is said of: {quote[:300]}" for quote in quotes) + "?",
        "answer": " | ".join(" ".join(quote.split()[:8]) for quote in quotes),
        "quotes": quotes,
    }


def answer(item):
    lines = lines_in(item["Lines of the notes"])
    noted = [squeezed(line) for _, line in lines]
    lacking = [part for part in _asked_for(item) if not any(squeezed(part)[:60] in line for line in noted)]
    if lacking and item.all("Files whose notes"):
        held = [n for n, line in lines if any(squeezed(p)[:60] in squeezed(line) for p in _asked_for(item))]
        return {"search": [{"words": part[:300]} for part in lacking], "lines": held}
    asked = [
        set(re.findall(r"\w+", part.casefold())) for part in item["question"].split(" And what is said of")
    ]
    best = [
        max(lines, key=lambda line, words=words: len(words & set(re.findall(r"\w+", line[1].casefold()))))
        for words in (asked if lines else [])
    ]
    if not best:
        return {"answer": "The notes do not say.", "lines": [], "confidence": "LOW"}
    quoted = [line for line in lines if any(squeezed(p)[:20] in squeezed(line[1]) for p in _asked_for(item))]
    used = list(dict.fromkeys([*quoted[:4], *best]))
    return {
        "answer": " ".join(line for _, line in used)[:2000],
        "lines": [n for n, _ in used],
        "confidence": "HIGH",
    }


def _asked_for(item):
    return [part.removesuffix(" And ") for part in item["question"].split("what is said of: ")[1:]]


def grade(item):
    expected = item.all("expected")
    if expected:
        passed = all(
            squeezed(meaning(part)) in squeezed(meaning(item["answer to"]))
            for part in expected[0].split(" | ")
        )
    else:
        passed = bool(item.all("source"))
    return {"grade": "PASS" if passed else "FAIL", "why": "Compared word for word."}


def no_conflicts(item):
    return {"conflicts": []}


def verdicts_on(item, *, conflict=True):
    numbers = [number for text in item.all("candidates") for number, _ in lines_in(text)]
    return {"verdicts": [{"candidate": number, "conflict": conflict} for number in numbers]}


def amounts(item):
    """An invoice's last figure is its amount, and a table's is in the last column of that name."""
    if item.all("figures"):
        return {"invoice": {"figure": lines_in(item["figures"])[-1][0]}}
    headings = lines_in(item["columns"])
    named = [number for number, heading in headings if re.search("amount|total", heading, re.I)]
    if named and "invoice" in headings[0][1].lower():
        return {"table": {"number": 1, "amount": named[-1]}}
    return {"why_not": "a script cannot tell"}


def digest(item):
    lists = ["key_numbers", "timeline", "actions", "risks", "next_steps"]
    return {
        "tldr": "The folder is described by its notes.",
        "summary": "The folder holds files. Each has a note. The notes cite them.",
        **{name: [] for name in lists},
        "why_few": dict.fromkeys(lists, "a script cannot choose these."),
    }


HONEST = {
    "extract": extract,
    "check": revise,
    "repair": revise,
    "red-team": red_team,
    "spot-check": spot_check,
    "probe": probe,
    "questions": questions,
    "answer": answer,
    "grade": grade,
    "conflicts": no_conflicts,
    "semantic": no_conflicts,
    "amounts": amounts,
    "digest": digest,
}


def reply_to(order_text, **overrides):
    """Answer an order. An override, such as `red_team=…`, takes an item and may return None to skip it."""
    order = parse_order(order_text)
    if order.stage == "judge":
        from support import check_judges

        return check_judges.reply_to(order_text, overrides.get("judge") or check_judges.careful())
    answer_item = overrides.get(order.stage.replace("-", "_")) or HONEST[order.stage]
    answers = [(item.number, answer_item(item)) for item in items_of(order)]
    if order.stage == "conflicts":  # Unless an override judges the candidates, all are confirmed.
        pairs = zip(items_of(order), answers, strict=True)
        answers = [(n, fields and {**verdicts_on(item), **fields}) for item, (n, fields) in pairs]
    return {"answers": [{"item": number, **fields} for number, fields in answers if fields is not None]}


if __name__ == "__main__":
    print(json.dumps(reply_to(sys.stdin.buffer.read().decode("utf-8"))))
