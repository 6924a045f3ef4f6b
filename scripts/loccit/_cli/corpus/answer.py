"""The `loccit corpus` commands that answer a question. They write nothing into the corpus."""

import re

import click

from loccit._cli.corpus.options import with_answer, with_corpus
from loccit._cli.output import finish, json_option, print_json, print_text, warn
from loccit._corpus.answering import routing
from loccit._corpus.answering.record import (
    LABEL_WORDS,
    NO_IMAGES,
    PARAPHRASE_BY_SCOPE,
    PARAPHRASE_ONLY,
    PROTOCOLS,
    REGIMES,
    Answer,
    label_of,
)
from loccit._corpus.answering.routing import View, paginate
from loccit._corpus.library.catalogue import Catalogue
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.provenance import provenance, provenance_line, shipped_scopes, standing_lines
from loccit._corpus.library.scopes import quotable
from loccit._errors import InputError

_TOPIC_LIST = re.compile(r"t\d{3}\b")
_TOPIC_TAG = re.compile(r"t\d{3}(\.\d+)?")
_NUMBER_LIST = re.compile(r"\s*\d{1,9}(\s*,\s*\d{1,9})*\s*")

_page_option = click.option("--page", type=click.IntRange(1), default=1, help="Which page of long output.")
_answer_id = click.option("--answer", "answer_id", metavar="ID", required=True, help="From `corpus begin`.")
_top_k = click.option("--top-k", type=click.IntRange(1, 200), default=8, show_default=True)


def _show(view: View, answer: Answer | None, as_json: bool, page: int = 1) -> None:
    """Print one page of a view, and record that much of it as read."""
    pages = paginate(view.lines)
    if page > len(pages):
        raise InputError(f"There is no page {page}: the last is {len(pages)}.")
    for warning in view.warnings:
        warn(warning)
    if as_json:
        print_json(view.value)
    elif len(pages) == 1:
        print_text(pages[0])
    else:
        more = f"Run the same command with --page {page + 1}." if page < len(pages) else "This is the end."
        print_text(f"{pages[page - 1]}\n\n[Page {page} of {len(pages)}. {more}]")
    if answer and view.name:
        seen, total = (1, 1) if as_json else (page, len(pages))
        answer.saw(view.name, page=0 if view.passage else seen, pages=total, source=view.source)


@click.command()
@with_corpus
@_page_option
@json_option
def status(corpus: Corpus, page: int, as_json: bool) -> None:
    """Show the mode and the tasks, and each source's scope, audit and distillations."""
    view = routing.status_view(corpus)
    view.value["provenance"] = provenance(corpus)
    view.lines += map(provenance_line, view.value["provenance"])
    view.lines += standing_lines(corpus, view.value["provenance"])
    _show(view, None, as_json, page)


@click.command()
@click.argument("protocol", type=click.Choice(list(PROTOCOLS), case_sensitive=False), metavar="N|D|S")
@click.option("--with-images", is_flag=True, help="The answer may use the corpus's images.")
@with_corpus
@json_option
def begin(protocol: str, with_images: bool, corpus: Corpus, as_json: bool) -> None:
    """Start a Named, Diagnostic or Synthesis answer. For D and S, also print the lens index."""
    view = routing.status_view(corpus)
    lenses = routing.lenses_view(corpus) if protocol != "N" else None
    answer = Answer.begin(corpus, protocol)
    view.value |= {"answer": answer.id, "protocol": protocol}
    view.lines.insert(
        0, f"Answer {answer.id} ({PROTOCOLS[protocol]}). Pass --answer {answer.id} from here on."
    )
    if with_images and view.value["images"]:
        answer.note("with-images")
    elif with_images:
        answer.note(NO_IMAGES)
        view.lines.append("There is no image index here; answer without images.")
    if lenses:
        view.value["lenses"] = lenses.value["lenses"]
        fits = len(paginate([*view.lines, "", *lenses.lines])) == 1
        if fits:
            view.lines += ["", *lenses.lines]
        else:
            view.lines.append("The lens index is long: read it with `corpus lenses`.")
        # The trace names the lens index only if it was shown.
        if fits or as_json:
            view.name = lenses.name
    _show(view, answer, as_json)


@click.command()
@click.argument("texts", nargs=-1, required=True, metavar="SUB_CLAIM...")
@_answer_id
@json_option
def claims(texts: tuple[str, ...], answer_id: str, as_json: bool) -> None:
    """Record the sub-claims that an answer must make, and number them."""
    answer = Answer(answer_id)
    answer.set_claims(texts)
    recorded = answer.record["claims"]
    if any(len(label_of(claim["text"]).split()) > LABEL_WORDS for claim in recorded):
        warn(f"The trace will be long. Start each with a label of 1 to {LABEL_WORDS} words and a colon.")
    finish(as_json, {"claims": recorded}, [f"{n}. {claim['text']}" for n, claim in enumerate(recorded, 1)])


@click.command()
@with_answer
@_page_option
@json_option
def lenses(corpus: Corpus, answer: Answer | None, page: int, as_json: bool) -> None:
    """Print the lens index."""
    _show(routing.lenses_view(corpus), answer, as_json, page)


@click.command()
@with_answer
@_page_option
@json_option
def topics(corpus: Corpus, answer: Answer | None, page: int, as_json: bool) -> None:
    """Print the topics; for an index without topics, every concept."""
    _show(routing.topics_view(corpus), answer, as_json, page)


@click.command()
@click.argument("terms", nargs=-1, metavar="[TOPIC_ID|WORDS]...")
@with_answer
@_page_option
@json_option
def concepts(terms: tuple[str, ...], corpus: Corpus, answer: Answer | None, page: int, as_json: bool) -> None:
    """Print concept rows, by topic (t012, or t012.2 for one side) or by words in a name."""
    parts = []
    for term in terms:
        # Commas separate topic IDs, but may be part of a name.
        parts += term.split(",") if _TOPIC_LIST.match(term) else [term]
    tags = [part for part in parts if _TOPIC_TAG.fullmatch(part)]
    words = [part for part in parts if part not in tags]
    _show(routing.concepts_view(corpus, tags, words), answer, as_json, page)


@click.command()
@click.argument("words", nargs=-1, metavar="[ID|SLUG|WORDS]...")
@with_answer
@_page_option
@json_option
def sources(words: tuple[str, ...], corpus: Corpus, answer: Answer | None, page: int, as_json: bool) -> None:
    """List sources by ID, slug, author or title, with the files that this mode may read."""
    _show(routing.sources_view(corpus, words), answer, as_json, page)


@click.command()
@click.argument("name", metavar="TASK")
@click.option(
    "--section", "sections", multiple=True, metavar="N|WORDS", help="Only this section, with its shard."
)
@with_answer
@_page_option
@json_option
def task(
    name: str, sections: tuple[str, ...], corpus: Corpus, answer: Answer | None, page: int, as_json: bool
) -> None:
    """Print an app's task index."""
    _show(routing.task_view(corpus, name, sections), answer, as_json, page)


@click.command()
@click.argument("query")
@click.option("--source", metavar="ID|SLUG", help="Search only this source.")
@_top_k
@with_answer
@_page_option
@json_option
def search(
    query: str,
    source: str | None,
    top_k: int,
    corpus: Corpus,
    answer: Answer | None,
    page: int,
    as_json: bool,
) -> None:
    """Search the full text of the files that this mode may read."""
    from loccit._corpus.answering.fulltext import search_view

    _show(search_view(corpus, query, top_k, source), answer, as_json, page)


@click.command()
@click.argument("question")
@_top_k
@with_answer
@_page_option
@json_option
def match(question: str, top_k: int, corpus: Corpus, answer: Answer | None, page: int, as_json: bool) -> None:
    """List candidate sources for a question, each with its reasons."""
    from loccit._corpus.answering.fulltext import match_view

    _show(match_view(corpus, question, top_k), answer, as_json, page)


def _numbers(text: str, option: str) -> list[int]:
    if not _NUMBER_LIST.fullmatch(text):
        raise click.UsageError(f"{option} takes the numbers of sub-claims, such as 1,3.")
    return list(map(int, text.split(",")))


@click.command()
@click.argument("path")
@click.option("--for", "serves", metavar="N,N", help="The sub-claims that this source is read for.")
@click.option("--lines", metavar="FIRST-LAST", help="One passage, which the trace labels a partial read.")
@with_answer
@_page_option
@json_option
def read(
    path: str,
    serves: str | None,
    lines: str | None,
    corpus: Corpus,
    answer: Answer | None,
    page: int,
    as_json: bool,
) -> None:
    """Print a reference, converted source, distillation or lens, if this mode may answer from it."""
    from loccit._corpus.quotes.marked import marked_in

    view = routing.file_view(corpus, path, lines)
    if serves and not answer:
        raise click.UsageError("--for needs --answer.")
    numbers = _numbers(serves, "--for") if serves else []
    if answer:
        answer.require_claims(numbers)
    _show(view, answer, as_json, page)
    if answer:
        answer.tag(view.source or view.name.removesuffix(".md"), numbers)
    if view.name.startswith("distillations/") and not marked_in(corpus.text(view.name)):
        scope = shipped_scopes(corpus).get(view.source or "")
        barred = scope is not None and not quotable(scope)
        cause = f"The source is {scope}, so this" if barred else "This"
        warn(f"{cause} distillation marks no text as verbatim. Paraphrase it, and quote nothing from it.")
        if answer:
            answer.note(PARAPHRASE_BY_SCOPE if barred else PARAPHRASE_ONLY)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--source", metavar="ID|SLUG", help="Only this source's images.")
@with_answer
@_page_option
@json_option
def images(
    words: tuple[str, ...],
    source: str | None,
    corpus: Corpus,
    answer: Answer | None,
    page: int,
    as_json: bool,
) -> None:
    """Search the image index by source, by words, or both."""
    if not (words or source):
        raise click.UsageError("Give --source, or words to search for.")
    view = routing.images_view(corpus, Catalogue(corpus).named(source) if source else None, list(words))
    if answer:
        answer.note("with-images" if view.name else NO_IMAGES)
    _show(view, answer, as_json, page)


@click.command()
@_answer_id
@click.option(
    "--regime", type=click.Choice(REGIMES, case_sensitive=False), default=REGIMES[1], show_default=True
)
@click.option("--lens", "applied", multiple=True, help="A lens's slug, or 'supplied:<person> (<material>)'.")
@click.option(
    "--serves", multiple=True, metavar="N=SLUG,SLUG", help="The sources that a sub-claim really rests on."
)
@click.option("--bracket-only", is_flag=True, help="For a deliverable that is not prose.")
@json_option
def trace(
    answer_id: str,
    regime: str,
    applied: tuple[str, ...],
    serves: tuple[str, ...],
    bracket_only: bool,
    as_json: bool,
) -> None:
    """Render the trace line from what was read and checked."""
    answer = Answer(answer_id)
    pairs = [entry.partition("=") for entry in serves]
    answer.retag(
        {n: slugs.replace(",", " ").split() for key, _, slugs in pairs for n in _numbers(key, "--serves")}
    )
    line = answer.trace(regime, applied, bracket_only=bracket_only)
    finish(as_json, {**answer.record, "trace": line}, line)


COMMANDS = [
    status,
    begin,
    claims,
    lenses,
    topics,
    concepts,
    sources,
    task,
    search,
    match,
    read,
    images,
    trace,
]
