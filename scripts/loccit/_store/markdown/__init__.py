"""Writing Markdown in which users' text stays text, and reading its structure back.

The everyday names are gathered here. Import the two scanners from their own modules.
Generated servers copy some of these definitions, so they need only the standard library.
"""

from loccit._store.markdown.inline import code_span, escape, link, one_line, shorten, unescape, without_bold
from loccit._store.markdown.lines import Line, heading, scan_lines
from loccit._store.markdown.writing import frontmatter, table, table_row, yaml_scalar

__all__ = [
    "Line",
    "code_span",
    "escape",
    "frontmatter",
    "heading",
    "link",
    "one_line",
    "scan_lines",
    "shorten",
    "table",
    "table_row",
    "unescape",
    "without_bold",
    "yaml_scalar",
]
