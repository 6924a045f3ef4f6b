"""Marked text: its spans, and their way through readers, masking and orders."""

import random

from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import KINDS, Mark, carrying, merged, split_marks
from loccit._sources.read import document_from_bytes


def page(body, **options):
    return document_from_bytes(
        f"<!doctype html><html><body>{body}</body></html>".encode(), "a.html", **options
    )


def span_of(document, words):
    start = document.text.index(words)
    return Span(start, start + len(words))


def test_marks_survive_the_reader_process_masking_and_the_cache(tmp_path):
    body = f"<p>First.</p><p>Key ghp_{'a1' * 20} <s>old ghp_{'b2' * 30} words</s> stays.</p>"
    for _ in range(2):
        document = page(body, cache=tmp_path)
        [(start, end, kind)] = document.marks
        assert kind == "struck"
        assert document.text[start:end].startswith("[struck out: old ")
        assert document.text[end - 6 :] == "words] stays."
        assert "ghp_" not in document.text
        assert document.live_text.split()[-1] == "stays."
        assert "old" not in document.live_text


def test_a_sentence_that_is_cut_out_keeps_its_label():
    document = page("<p>Rent is due. <s>One is void. Two is void. Three is void.</s></p>")
    volume = Volume("a.html", "", document)
    assert volume.excerpt(span_of(document, "Two is void.")) == "[¶1] … [struck out: Two is void.]"
    assert volume.excerpt(document.span_of(0, 0)) == f"[¶1] {document.text}"
    assert document.marked(span_of(document, "Two")) == ("struck",)
    assert document.is_live(span_of(document, "Rent is due. "))


def test_any_marks_can_be_carried_in_a_string():
    chance = random.Random(1)
    for _ in range(500):
        spans = [sorted(chance.sample(range(21), 2)) for _ in range(chance.randrange(6))]
        marks = merged(Mark(start, end, chance.choice(KINDS[:3])) for start, end in spans)
        assert split_marks(carrying("é" * 20, marks)) == ("é" * 20, marks)
