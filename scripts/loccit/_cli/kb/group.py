"""`loccit kb`: setting up, building, checking and questioning a knowledge base."""

from pathlib import Path

import click

from loccit._cli.kb.arguments import handed_over, pairs, text_or_stdin
from loccit._cli.kb.evidence import add, evidence, resolve
from loccit._cli.kb.passes import ledger, pass_, source
from loccit._cli.output import finish, json_option
from loccit._kb.files.project import Project

_JUDGING = ("answer", "judge")
top_k_option = click.option(
    "--top-k", type=click.IntRange(1), default=12, show_default=True, help="How many evidence rows to show."
)


class _Commands(click.Group):
    """The commands that take a worker are imported only when they run, since that is slow."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_JUDGING])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _JUDGING:
            return super().get_command(ctx, cmd_name)
        from loccit._cli.kb.judging import answer, judge

        return answer if cmd_name == "answer" else judge


@click.group(cls=_Commands, commands=[pass_, source, ledger, evidence, add, resolve])
def kb() -> None:
    """Keep an evidence-tracked knowledge base in the project around the working directory."""


@kb.command()
@click.option("--upgrade", is_flag=True, help="Add what an existing .context/ lacks. Nothing is overwritten.")
@json_option
def init(upgrade: bool, as_json: bool) -> None:
    """Create whatever is missing of .context/kb/ and .context/ingest/."""
    from loccit._kb.ledger.topics import initialise

    project = Project()
    created = initialise(project)
    if created:
        lines = [f"Created {len(created)} file(s) and folder(s) in {project.context}."]
    else:
        lines = ["Nothing was missing."]
    if "kb/index.md" in created:
        lines.append("Next: declare the scope in .context/kb/index.md.")
    finish(as_json, {"root": str(project.root), "created": [f".context/{path}" for path in created]}, lines)


@kb.group()
def topic() -> None:
    """Scaffold topic pages."""


@topic.command("new")
@click.argument("name")
@json_option
def topic_new(name: str, as_json: bool) -> None:
    """Scaffold the topic NAME, and list it on the landing page."""
    from loccit._kb.ledger.topics import new_topic

    slug = new_topic(Project(), name)
    path = f".context/kb/topics/{slug}/index.md"
    finish(as_json, {"slug": slug, "path": path}, f"Created {path}")


@topic.command("page")
@click.argument("slug")
@click.argument("name")
@click.option("--user-approved", is_flag=True, help="The user has agreed to this sub-page.")
@json_option
def topic_page(slug: str, name: str, user_approved: bool, as_json: bool) -> None:
    """Scaffold the sub-page NAME of the open pass's topic SLUG."""
    from loccit._kb.ledger.topics import new_sub_page

    path = f".context/{new_sub_page(Project(), slug, name, approved=user_approved)}"
    finish(as_json, {"path": path}, f"Created {path}")


@kb.command()
@json_option
def reindex(as_json: bool) -> None:
    """Rewrite the landing page's list of topics."""
    from loccit._kb.files import pages
    from loccit._kb.ledger import topics

    project = Project()
    project.require_setup()
    with project.change():
        topics.reindex(project)
    slugs = pages.topic_slugs(project)
    finish(as_json, {"topics": slugs}, f"Listed {len(slugs)} topic(s) in .context/kb/index.md.")


@kb.group()
def site() -> None:
    """The offline site."""


@site.command("build")
@click.option(
    "--include-withheld", is_flag=True, help="Preview speculative and unquestioned low content too."
)
@json_option
def site_build(include_withheld: bool, as_json: bool) -> None:
    """Render the knowledge base to .context/site/kb/."""
    from loccit._kb.checking.results import meaning_line
    from loccit._kb.files.checks import finding_json, finding_line
    from loccit._kb.files.shapes import id_ranges
    from loccit._kb.site.build import build_site

    built = build_site(Project(), everything=include_withheld)
    index = ".context/site/kb/index.html"
    withheld = [{"path": f".context/{path}", "reason": reason} for path, reason in built.withheld.items()]
    if built.faults:
        lines = [f"The site was not built: {len(built.faults)} fault(s).", *map(finding_line, built.faults)]
    else:
        lines = [f"Built {index}: {built.pages} page(s), {built.evidence_rows} evidence row(s)."]
        lines.append(f"{meaning_line(built.meaning)}.")
        lines += [f"Withheld {page['path']}: {page['reason']}." for page in withheld]
        if built.withheld_passages:
            lines.append(f"Withheld {built.withheld_passages} passage(s).")
        if built.broken:
            lines.append(
                f"Warning: the source no longer holds the quote of {id_ranges(built.broken)}, and the site "
                "says so. `loccit kb doctor` gives the details."
            )
        if built.changed:
            lines.append(
                f"Warning: the source of {id_ranges(built.changed)} has changed, and the site says so."
            )
    result = {
        "ok": not built.faults,
        "index": index,
        "pages": built.pages,
        "evidence_rows": built.evidence_rows,
        "withheld": withheld,
        "withheld_passages": built.withheld_passages,
        "broken_quotes": built.broken,
        "changed_sources": built.changed,
        "meaning": built.meaning,
        "findings": [finding_json(fault) for fault in built.faults],
    }
    finish(as_json, result, lines, 1 if built.faults else 0)


@kb.command()
@click.option("--strict", is_flag=True, help="Exit 1 if there are findings.")
@json_option
def doctor(strict: bool, as_json: bool) -> None:
    """Check the knowledge base. Changes nothing, and exits 0 whatever it finds."""
    from loccit._kb.checking.results import meaning_line
    from loccit._kb.files.checks import finding_json, finding_line
    from loccit._kb.review.doctor import review

    project = Project()
    project.require_setup()
    findings, meaning = review(project)
    lines = [f"{len(findings)} finding(s)." if findings else "No findings.", *map(finding_line, findings)]
    lines.insert(1, f"{meaning_line(meaning)}.")
    result = {"ok": not findings, "meaning": meaning, "findings": list(map(finding_json, findings))}
    finish(as_json, result, lines, 1 if strict and findings else 0)


@kb.command("site-review")
@json_option
def site_review(as_json: bool) -> None:
    """Fix the capitalisation of bands, flag everything else, and write a closeout."""
    from loccit._kb.review.site_review import review_site

    result, summary = review_site(Project())
    finish(as_json, result, summary, 0 if result["ok"] else 1)


@kb.command()
@click.argument("words", nargs=-1, metavar="TEXT")
@json_option
def note(words: tuple[str, ...], as_json: bool) -> None:
    """Park a finding for the next ingest pass. `-` reads it from standard input."""
    from loccit._kb.files.notes import FINDINGS, add_finding

    moment = add_finding(Project(), text_or_stdin(" ".join(words)))
    finish(as_json, {"path": f".context/{FINDINGS}", "time": moment}, f"Noted in .context/{FINDINGS}.")


@kb.command()
@click.argument("query")
@top_k_option
@json_option
def search(query: str, top_k: int, as_json: bool) -> None:
    """Find evidence rows, paragraphs and entries by their words."""
    from loccit._kb import ask as asking

    result = asking.search(Project(), query, top_k)
    finish(as_json, result, asking.search_lines(result))


@kb.command()
@click.argument("words", nargs=-1, metavar="QUESTION")
@top_k_option
@json_option
def ask(words: tuple[str, ...], top_k: int, as_json: bool) -> None:
    """Show what the knowledge base holds on QUESTION. `kb answer` then records the answer."""
    from loccit._kb import ask as asking

    result = asking.ask(Project(), " ".join(words), top_k)
    finish(as_json, result, [f"Scope: {result['scope']}", "", *asking.search_lines(result)])


@kb.command()
@click.argument("sources", nargs=-1)
@click.option(
    "--all", "everything", is_flag=True, help="Check every source in use, not only the listed ones."
)
@click.option("--save", is_flag=True, help="Add the checked sources to ingest/grounding-sources.md.")
@click.option("--text", multiple=True, metavar="NAME=FILE", help="A source's current text; FILE may be `-`.")
@click.option("--stamp", multiple=True, metavar="NAME=VERSION", help="A source's current version stamp.")
@click.option(
    "--timeout", type=click.FloatRange(0.05, 600), default=20, show_default=True, help="Seconds a URL gets."
)
@json_option
def ground(
    sources: tuple[str, ...],
    everything: bool,
    save: bool,
    text: tuple[str, ...],
    stamp: tuple[str, ...],
    timeout: float,
    as_json: bool,
) -> None:
    """Check SOURCES, or those in ingest/grounding-sources.md, for drift."""
    from loccit._kb.review.ground import GroundRequest, ground_sources

    texts = {name: handed_over(file) for name, file in pairs(text, "--text").items()}
    request = GroundRequest(sources, everything, save, texts, pairs(stamp, "--stamp"), timeout)
    result, summary = ground_sources(Project(), request, Path.cwd())
    finish(as_json, result, summary, 0 if result["ok"] else 1)
