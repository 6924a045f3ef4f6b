"""Laws of names, excerpts and parts."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._code_read.records.questions import locate
from loccit._code_read.repo.names import kebab, project_name, skill_name
from loccit._code_read.repo.repository import RepositoryAddress
from loccit._code_read.stages.material import split_into_parts

LINES = st.lists(st.text("ab1 =(.*\t", max_size=12), min_size=1, max_size=15)


class OneFile:
    def __init__(self, lines):
        self.lines = lambda path: lines
        self.load = self.why_unread = lambda path: None


def cite(lines, excerpt, first=1, last=1):
    return locate(OneFile(lines), {"path": "f", "start_line": first, "end_line": last, "excerpt": excerpt})


@given(st.text(), st.text(max_size=200))
def test_any_names_give_a_valid_skill_name(project, module):
    name = skill_name(project_name(project), kebab(module))
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)
    assert len(name) <= 64


@given(LINES, st.integers(0, 14), st.integers(1, 4), st.integers(1, 20), st.integers(1, 20))
def test_an_accepted_excerpt_lies_within_its_lines(lines, start, length, first, last):
    excerpt = "\n".join(lines[start : start + length])
    found = cite(lines, excerpt, first, last)
    if not isinstance(found, str):
        cited = "\n".join(lines[found["start_line"] - 1 : found["end_line"]])
        assert " ".join(excerpt.split()) in " ".join(cited.split())
        assert found["end_line"] <= len(lines)
    if re.search(r"\w", excerpt):
        assert not isinstance(cite(lines, excerpt, start + 1, min(start + length, len(lines))), str)


@pytest.mark.parametrize(
    "excerpt", ["limit = 1", "imit = 10", "Limit = 10", "if not x", "if x: … 10", "=", "7| "]
)
def test_an_excerpt_that_differs_is_not_found(excerpt):
    assert isinstance(cite(["if x:", "    limit = 10"], excerpt, 1, 2), str)


@pytest.mark.parametrize(
    ("code", "excerpt"),
    [
        ("timeout = 1.5", "timeout = 1"),
        ("timeout = 1_000", "timeout = 1"),
        ("timeout = 1.5", "5"),
        ("offset = -5", "5"),
        ("if !ready {", "ready {"),
        ("if size <= limit:", "if size <"),
        ("_limit = 1", "limit = 1"),
        ("utf8Decode(data)", "Decode(data)"),
    ],
)
def test_an_excerpt_may_not_cut_a_number_an_operator_or_a_name(code, excerpt):
    assert "not in that file" in cite([code], excerpt)
    assert cite([code], code)["excerpt"] == code


def test_an_excerpt_may_begin_at_any_line_or_after_a_dot():
    assert cite(["total = gross-", "    tax"], "tax")["start_line"] == 2
    assert cite(["self.timeout = 1  # Seconds."], "timeout = 1")["start_line"] == 1


def test_line_number_prefixes_are_forgiven():
    assert cite(["if x:", "    limit = 10"], "1| if x:\n2|     limit = 10")["end_line"] == 2


@given(LINES, st.integers(5, 60))
def test_parts_hold_every_line_once(lines, limit):
    pieces = [piece for part in split_into_parts(OneFile(lines), ["f"], limit) for piece in part]
    assert [n for _, first, last in pieces for n in range(first, last + 1)] == list(range(1, len(lines) + 1))


@pytest.mark.parametrize(
    "text",
    [
        "https://github.com/acme/My.Repo.git",
        "github.com/acme/My.Repo/",
        "https://github.com/acme/My.Repo/tree/main/src",
        "git@github.com:acme/My.Repo.git",
    ],
)
def test_spellings_of_a_url_give_one_name(text):
    source = RepositoryAddress.parse(text)
    assert (source.is_url, source.name, project_name(source.name)) == (True, "My.Repo", "my-repo")
