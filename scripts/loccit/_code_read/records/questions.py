"""What code can check of an exam question: its shape, and that its excerpts are in the commit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from loccit._code_read.records.stored import AskedQuestion, Excerpt, Fact, KeyedQuestion, Question
from loccit._code_read.repo.commit import Commit
from loccit._store.markdown import shorten

_LINE_NUMBER = re.compile(r"^ *\d+\| ?", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`]*`|\"[^\"]*\"|\b(?:e\.g|i\.e|vs|cf)\.")
_FEWEST_FACTS, _MOST_FACTS = 2, 5
_LONGEST_SHOWN = 80


class Checked(NamedTuple):
    """A question with its line numbers put right, what was put right, and what could not be."""

    question: Question
    moved: list[str]
    problems: list[str]


def check_question(commit: Commit, question: Question, *, carried: bool = False) -> Checked:
    """A question `carried` from an older commit may find its excerpt at the nearest of several places."""
    problems = list(_shape_problems(question))
    moved = []
    facts: list[Fact] = []
    commit.load(item["path"] for item in evidence_of(question))
    for fact in question["required_facts"]:
        evidence = []
        for item in fact["evidence"]:
            found = locate(commit, item, nearest=carried)
            if isinstance(found, str):
                problems.append(f"{citation(item)}: {found}")
            elif citation(found) != citation(item):
                moved.append(f"The excerpt cited at {citation(item)} is at {citation(found)}.")
            evidence.append(item if isinstance(found, str) else found)
        facts.append({**fact, "evidence": evidence})
    return Checked({**question, "required_facts": facts}, moved, problems)


def locate(commit: Commit, item: Excerpt, *, nearest: bool = False) -> Excerpt | str:
    """`item` with lines that hold its excerpt, or why there are none. Only white space may differ."""
    path = item["path"].removeprefix("./")
    if reason := commit.why_unread(path):
        return reason
    if not re.search(r"\w", item["excerpt"]):
        return "the excerpt holds no word or number"
    lines, first, last = commit.lines(path), int(item["start_line"]), int(item["end_line"])
    excerpt = item["excerpt"]
    if not (places := _places(lines, excerpt)):
        excerpt = without_line_numbers(excerpt)
        places = _places(lines, excerpt)
    if not places:
        return f"the excerpt is not in that file: {shorten(item['excerpt'], _LONGEST_SHOWN)}"
    if last > len(lines) or not any(first <= start and end <= last for start, end in places):
        places = [(start, end) for start, end in places if start <= last and first <= end] or places
        if len(places) > 1 and not nearest:
            return f"the excerpt is not within those lines, and occurs {len(places)} times in the file"
        first, last = min(places, key=lambda place: abs(place[0] - item["start_line"]))
    return {"path": path, "start_line": first, "end_line": last, "excerpt": excerpt}


def evidence_of(question: KeyedQuestion) -> list[Excerpt]:
    return [item for fact in question["required_facts"] for item in fact["evidence"]]


def citation(item: Excerpt) -> str:
    return f"{item['path']}:{item['start_line']}-{item['end_line']}"


def as_asked(question: AskedQuestion) -> AskedQuestion:
    """A copy without the key, or whatever else `question` holds."""
    return {"id": question["id"], "question": question["question"]}


def with_key(question: KeyedQuestion) -> KeyedQuestion:
    """What a judge is shown of a question."""
    return {
        **as_asked(question),
        "answer_key": question["answer_key"],
        "required_facts": question["required_facts"],
    }


def without_line_numbers(text: str) -> str:
    return _LINE_NUMBER.sub("", text)


def _places(lines: list[str], excerpt: str) -> list[tuple[int, int]]:
    from loccit._evidence.quotes.boundaries import cuts_code  # Slow to load, and few commands need it.

    if not excerpt.strip():
        return []
    text, places, line, position = "\n".join(lines), [], 1, 0
    with_any_spacing = r"\s+".join(map(re.escape, excerpt.split()))
    for match in re.finditer(f"(?=({with_any_spacing}))", text):
        if cuts_code(text, match.start(1)) or cuts_code(text, match.end(1)):
            continue
        line, position = line + text.count("\n", position, match.start()), match.start()
        places.append((line, line + match[1].count("\n")))
    return list(dict.fromkeys(places))


def _shape_problems(question: Question) -> Iterator[str]:
    facts, key = question["required_facts"], question["answer_key"].strip()
    if not question["question"].strip():
        yield "the question is empty"
    if not _FEWEST_FACTS <= len(facts) <= _MOST_FACTS:
        yield f"it has {len(facts)} required facts, not {_FEWEST_FACTS} to {_MOST_FACTS}"
    if not all(fact["fact"].strip() and fact["evidence"] for fact in facts):
        yield "a required fact is empty or cites nothing"
    # Code in prose blurs the end of a sentence, so a key fails only if no way of counting saves it.
    at_most = 1 + len(re.findall(r"[.!?]\W*\s|[。！？]", key))
    at_least = 1 + len(re.findall(r"[.!?]\s+[A-Z]", _CODE_SPAN.sub("x", key)))
    if at_most < 2 or at_least > 5:
        yield "the key does not have 2 to 5 sentences"
