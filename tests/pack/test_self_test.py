"""The self-test finds lines as `ask` does, and its failures tell a writer what is lacking."""

from support import pack_worker
from support.commands import write_tree
from support.pack_packs import audited, dossier, failed_rows, stored
from support.pack_worker import items_of, lines_in, units_in

FILES = "Files whose notes"


def word(number):
    return "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}")


def long_terms(tmp_path):
    """Two files whose notes are too long to be shown whole."""
    padding = "together with all of the costs that have arisen from it " * 3

    def duties(first):
        numbers = range(first, first + 120)
        return "\n\n".join(f"The {word(n)} charge shall be paid {padding}in {n + 40} days." for n in numbers)

    return write_tree(tmp_path / "f", {"north.txt": duties(0) + "\n", "south.txt": duties(500) + "\n"})


def in_other_words(item):
    """A question that shares no word with the notes: it spells each charge backwards."""
    names = [units_in(text)[0][1].split()[1][::-1] for text in item.all("passage")]
    return {**pack_worker.questions(item), "question": " ".join(names)}


def searcher(item):
    names = [name[::-1] for name in item["question"].split()]
    lines = [(n, line) for n, line in lines_in(item["Lines"]) if any(f" {name} " in line for name in names)]
    lacking = [name for name in names if not any(f" {name} " in line for _, line in lines)]
    if lacking and item.all(FILES):
        return {"search": [{"words": name} for name in lacking], "lines": [n for n, _ in lines]}
    text = " ".join(line for _, line in lines) or "The notes do not say."
    return {"answer": text, "lines": [n for n, _ in lines], "confidence": "HIGH"}


def answer_orders_in(seen):
    return [order for order in seen if order.stage == "answer"]


def test_a_fact_that_the_question_s_words_miss_is_found_by_the_worker_s_own(tmp_path):
    folder, seen = long_terms(tmp_path), []
    audited(folder, seen=seen, questions=in_other_words, answer=searcher)
    items = stored(folder, "audits.json")["self_test"]["items"]
    assert [item["passed"] for item in items] == [True] * 30
    first, second = answer_orders_in(seen)
    # Before the worker has searched, it sees the two purposes, and so nothing that points to an answer.
    assert len(lines_in(items_of(first)[0]["Lines"])) == 2
    assert len(lines_in(items_of(second)[0]["Lines"])) < 60


def test_a_search_of_the_wrong_file_fails_after_three_rounds(tmp_path):
    folder, seen = long_terms(tmp_path), []

    def only_in_the_north(item):
        reply = searcher(item)
        return reply | {"search": [search | {"file": 1} for search in reply.get("search", [])]}

    audited(folder, seen=seen, questions=in_other_words, answer=only_in_the_north)
    assert [bool(items_of(order)[0].all(FILES)) for order in answer_orders_in(seen)] == [True, True, False]
    items = stored(folder, "audits.json")["self_test"]["items"]
    assert not any(item["passed"] for item in items if item["detail"]["type"] == "B")
    assert 11 in failed_rows(folder)


def test_short_notes_are_shown_whole_in_one_round(tmp_path):
    folder, seen = dossier(tmp_path), []
    audited(folder, seen=seen)
    [order] = answer_orders_in(seen)
    claims = [claim for claim in stored(folder, "claims.jsonl") if claim["role"] != "reference"]
    assert len(lines_in(items_of(order)[0]["Lines"])) == len(claims)


def test_a_repair_sees_why_the_answer_failed_and_what_the_note_has(tmp_path):
    text = "The buyer shall pay the harbour charge within 40 days of notice."
    folder, seen = write_tree(tmp_path / "f", {"terms.txt": text + "\n"}), []

    def grade(item):
        return pack_worker.grade(item) | {"why": "It omits the payer."}

    unsure = {"answer": "Some charge is due.", "lines": [1], "confidence": "LOW"}
    audited(folder, answer=lambda item: unsure, grade=grade)
    audited(folder, seen=seen)
    issues = next(items_of(order)[0]["issues"] for order in seen if order.stage == "repair")
    assert "Expected: The buyer shall pay" in issues
    assert "It omits the payer." in issues
    assert f'"Fact: {text}"' in issues
