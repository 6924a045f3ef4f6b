"""What a source file defines and imports."""

from typing import NamedTuple


class Symbol(NamedTuple):
    """A definition. Lines count from 1, and `line` is the one that holds the name."""

    name: str
    kind: str
    line: int
    end_line: int
    signature: str
    doc: str | None = None
    parent: str | None = None
    public: bool = True


class Import(NamedTuple):
    """`module` is spelled as in the source: `..util`, `./api`, `crate::db`, `<stdio.h>`, `util.h`."""

    module: str
    names: tuple[str, ...]
    line: int


class Outline(NamedTuple):
    language: str
    symbols: list[Symbol]
    imports: list[Import]
    doc: str | None = None
    doc_line: int | None = None
