"""The site's badges, and what each one means."""

from html import escape

from loccit._kb.site.markdown import anchor

BADGES_PAGE = "badges.html"
_MEANINGS = {
    "Does the quote support it?": {
        "supported": "A model judged that the quote supports the claim, in a round where it also caught "
        "planted faults. It can still be wrong.",
        "unjudged": "No model has judged its meaning. Code can find a quote and compare figures, but cannot "
        "tell “may” from “must not”. Read the quote yourself.",
        "failed": "Code or a model found a fault, which is named beside it.",
        "source changed": "A source has changed since it was read. Even a quote that is still there may no "
        "longer mean the same.",
    },
    "How well is it sourced?": {
        "high": "Two independent sources agree, or one source and a check in code.",
        "medium": "One authoritative source, or two that agree only on the conclusion.",
        "low": "One ordinary source, spoken sources only, or disputed.",
        "speculative": "Nothing backs it. On a page: a sentence cites nothing, or fails its check.",
    },
    "How much of the source was used?": {
        "discovered": "It is known, and not yet judged against the scope.",
        "admitted": "It is in scope, and no evidence was taken from it yet.",
        "highlights-extracted": "It has evidence rows, which no page cites yet.",
        "partially-ingested": "A page cites it, and part of it is unread.",
        "topic-page-drafted": "All of it was read and a page cites it, but the work is not complete.",
        "comprehensive": "All of it was read, and its writer declared that the page has all that matters.",
        "skipped": "It is out of scope, or could not be read.",
        "superseded": "Another source has replaced it.",
    },
    "What kind of source is it?": {
        "doc": "A document.",
        "code": "Source code.",
        "transcript": "A record of speech.",
        "url": "A web page.",
        "mcp": "A resource of an MCP server.",
        "kb": "Another knowledge base.",
    },
    "Is the question or contradiction settled?": {
        "open": "It waits for evidence.",
        "resolved": "It is settled, and stays on record.",
    },
}
_BY_WORD = {word: meaning for group in _MEANINGS.values() for word, meaning in group.items()}
_LEDE = (
    "The first two kinds are independent: a well-sourced claim may be unjudged. A page takes the lowest band "
    "of the rows that it cites. Glossary terms, events and decisions are never judged."
)


def badge(word: str, *, explained: bool = False) -> str:
    """`explained` adds a tooltip, which is too long to repeat on thousands of rows."""
    title = f' title="{escape(_BY_WORD[word])}"' if explained and word in _BY_WORD else ""
    return f'<span class="badge {anchor(word)}"{title}>{escape(word)}</span>'


def badges_body() -> str:
    parts = [f'<h1>Badges</h1><p class="lede">{_LEDE}</p>']
    for question, group in _MEANINGS.items():
        rows = "".join(f"<dt>{badge(word)}</dt><dd>{meaning}</dd>" for word, meaning in group.items())
        parts.append(f'<h2>{question}</h2><dl class="legend">{rows}</dl>')
    return "".join(parts)
