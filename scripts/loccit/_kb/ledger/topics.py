"""Setting a knowledge base up, scaffolding its pages, and keeping its list of topics."""

import re
import unicodedata

from loccit._errors import RefusalError
from loccit._kb.files.pages import (
    LONGEST_SUBJECT,
    RELATED,
    TOPICS,
    Page,
    index_path,
    topic_slugs,
)
from loccit._kb.files.project import LANDING, Project, asset, cell
from loccit._kb.files.prose import add_bullet
from loccit._kb.files.provenance import page_stamps
from loccit._kb.files.shapes import SHAPES, Shape
from loccit._kb.ledger.pass_record import Pass, continuing, load_pass, save_pass
from loccit._store.files import confined
from loccit._store.markdown import link, shorten, table

RULES = "ingest/KB-RULES.md"
_BLOCK_START, _BLOCK_END = "<!-- CTX:KB:TOPICS START -->", "<!-- CTX:KB:TOPICS END -->"
_BLOCK = re.compile(f"{_BLOCK_START}(.*?){_BLOCK_END}", re.DOTALL)
_LONGEST_SLUG = 120
_SPACES = re.compile(r"\s+")
_NOT_IN_A_SLUG = re.compile(r"[^a-z0-9/-]")
_HYPHENS = re.compile("-+")


def initialise(project: Project) -> list[str]:
    """Create whatever is missing, and return its paths."""
    files = {LANDING: asset("landing.md"), RULES: asset("rules.md")}
    files |= {f"ingest/schemas/{shape.name}.md": _shape_page(shape) for shape in SHAPES}
    created = []
    project.context.mkdir(exist_ok=True)
    with project.change():
        for folder in (TOPICS, "ingest/closeouts", "ingest/schemas"):
            if not (path := confined(project.context, folder)).is_dir():
                path.mkdir(parents=True)
                created.append(f"{folder}/")
        for name, text in files.items():
            if project.read_bytes(name) is None:
                project.write(name, text)
                created.append(name)
        if LANDING in created:
            reindex(project)
    return created


def _shape_page(shape: Shape) -> str:
    lines = [f"# Shape of {shape.path}", "", shape.purpose, "", "```", *table(shape.columns, []), "```"]
    if shape.titled_by:
        lines += ["", "An entry may also be a `##` section, with the other columns as bold labels."]
    return "\n".join(lines) + "\n"


def slugify(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", name.strip().lower())
    kept = _NOT_IN_A_SLUG.sub("", _SPACES.sub("-", unaccented))
    slug = "/".join(filter(None, (_HYPHENS.sub("-", part).strip("-") for part in kept.split("/"))))
    if not slug:
        raise RefusalError(f"The name {name!r} gives an empty slug. Use some of the characters a-z and 0-9.")
    if len(slug) > _LONGEST_SLUG:
        raise RefusalError(f"The name gives a slug of over {_LONGEST_SLUG} characters. Shorten it.")
    return slug


def resolve_topic(project: Project, name: str) -> str:
    """An existing topic keeps its folder's name, even one that today's rule would not give."""
    return name if name in topic_slugs(project) else slugify(name)


def topics_block(project: Project) -> tuple[re.Match[str] | None, str]:
    """The managed block as the landing page has it, and the text that it should hold."""
    lines = [f"- [`{slug}`](topics/{slug.replace(' ', '%20')}/)\n" for slug in topic_slugs(project)]
    return _BLOCK.search(project.read(LANDING) or ""), "\n" + "".join(lines)


def reindex(project: Project) -> None:
    block, wanted = topics_block(project)
    if not block:
        raise RefusalError(
            f".context/{LANDING} has no managed topics block. "
            f"Put the lines {_BLOCK_START} and {_BLOCK_END} under '## Topics'."
        )
    project.write(LANDING, block.string[: block.start(1)] + wanted + block.string[block.end(1) :])


def new_topic(project: Project, name: str) -> str:
    """Scaffold a topic and list it on the landing page. Returns its slug."""
    slug = slugify(name)
    project.require_setup()
    _require_new(project, index_path(slug))
    with project.change():
        record = load_pass(project)
        if record:
            _require_pass_topic(record, slug)
        title = name.strip().strip("/").rpartition("/")[2].strip() or slug
        _scaffold(project, record, index_path(slug), title, "topic.md")
        reindex(project)
        if record:
            save_pass(project, record)
    return slug


def new_sub_page(project: Project, topic: str, name: str, *, approved: bool) -> str:
    """Scaffold a sibling page and link it from the topic's index. Returns its path."""
    with continuing(project) as record:
        slug = resolve_topic(project, topic)
        _require_pass_topic(record, slug)
        if not approved:
            raise RefusalError(
                "A sub-page needs the user's yes, and is only for a page whose boundaries fail the rubric. "
                "Propose it, wait, then add --user-approved."
            )
        index = project.read(index_path(slug))
        if index is None:
            raise RefusalError(f"The topic {slug} has no page yet. Run `kb topic new {slug}` first.")
        file_name = slugify(name).replace("/", "-") + ".md"
        path = f"{TOPICS}/{slug}/{file_name}"
        _scaffold(project, record, path, name, "sub-page.md")
        linked = Page(index_path(slug), add_bullet(index, RELATED, link(name, file_name)))
        # A link that code added is not the change that the circuit breaker looks for.
        if record.pages_before.get(linked.path) == Page(linked.path, index).fingerprint:
            if page_stamps(project).get(linked.path) == record.pages_before[linked.path]:
                page_stamps(project)[linked.path] = linked.fingerprint
            record.pages_before[linked.path] = linked.fingerprint
        project.write(linked.path, linked.text)
    return path


def _require_pass_topic(record: Pass, slug: str) -> None:
    record.require_may_write("pages")
    if slug not in record.topics:
        way_on = "Run `kb pass topic`."
        if record.topics:
            way_on = f"Use a name that gives {' or '.join(record.topics)}."
        raise RefusalError(f"{slug} is not a topic of the open pass. {way_on}")


def _require_new(project: Project, path: str) -> None:
    if project.read_bytes(path) is not None:
        raise RefusalError(f".context/{path} already exists. Extend it, or choose another name.")


def _scaffold(project: Project, record: Pass | None, path: str, title: str, template: str) -> None:
    _require_new(project, path)
    sha, branch = (record.sha, record.branch) if record else project.revision()
    values = {"subject": shorten(title, LONGEST_SUBJECT), "title": cell(title), "sha": sha, "branch": branch}
    page = Page(path, asset(template).format(**values))
    project.write(path, page.text)
    page_stamps(project)[path] = page.fingerprint
    if record:
        record.pages_before[path] = page.fingerprint
        record.changes.append(f"Scaffolded `{path}`.")
