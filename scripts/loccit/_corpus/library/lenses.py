"""Lenses: their specifications and their index."""

import re
from typing import TypedDict

from loccit._corpus.library.corpus import SLUG, Corpus, require_slug
from loccit._corpus.library.documents import bold_field, fields_of, loose_fields
from loccit._corpus.library.scopes import SCOPES, parse_scope, private, strictest
from loccit._errors import InputError, RefusalError
from loccit._store.files import dump_json
from loccit._store.markdown import heading, scan_lines

LENS_INDEX = "lens-index.json"
KINDS = ("archetype", "frame", "real-person")
_LIST_SEPARATOR = re.compile("[,;]")
# What a specification must hold, each with the pattern by which its heading or its label is known.
_SECTIONS = {
    "Job and circumstance": "job|circumstance",
    "What it flags": "flag|fires",
    "Grounding": "ground",
    "How it would lose trust": "trust",
    "Salience and vocabulary": "salience",
}
_FIELDS = {
    "Purpose": "Purpose",
    "Reach for when": "Reach for (?:it |this lens )?when",
    "Notices first": "Notices first",
    "Recedes": "(?:What )?Recedes",
    "Native vocabulary": "Native vocabulary",
}


class Salience(TypedDict, total=False):
    notices_first: str
    recedes: str
    native_vocabulary: list[str]


class LensEntry(TypedDict, total=False):
    """A lens in the index. One that was indexed elsewhere may lack fields."""

    kind: str
    spec_path: str
    purpose: str
    reach_for_when: str
    salience: Salience


def lens_path(slug: str) -> str:
    return f"lenses/{slug}.md"


def lens_files(corpus: Corpus) -> list[str]:
    names = filter(SLUG.fullmatch, corpus.names("lenses"))
    return [name for name in names if not name.isupper() and name.lower() != "readme"]


def read_lenses(corpus: Corpus) -> dict[str, LensEntry]:
    with corpus.reading(LENS_INDEX):
        entries = corpus.index(LENS_INDEX).get("lenses", {}).items()
        return {slug: entry | {"salience": dict(entry.get("salience") or {})} for slug, entry in entries}


def visibility_of(text: str) -> str | None:
    stated = [parse_scope(value) for key, value in loose_fields(text) if key.lower() == "visibility"]
    return strictest(filter(None, stated)) if stated and all(stated) else None


def lens_entry(slug: str, text: str, earlier: LensEntry) -> LensEntry:
    """A lens's index entry. What its specification does not label is kept from the earlier entry."""
    stated = {label: bold_field(text, pattern) for label, pattern in _FIELDS.items()}
    words = [word.strip(' .*"“”') for word in _LIST_SEPARATOR.split(stated["Native vocabulary"])]
    salience = earlier.get("salience", {})
    return {
        "kind": str(fields_of(text).get("kind") or earlier.get("kind", "")),
        "spec_path": lens_path(slug),
        "purpose": stated["Purpose"] or earlier.get("purpose", ""),
        "reach_for_when": stated["Reach for when"] or earlier.get("reach_for_when", ""),
        "salience": {
            "notices_first": stated["Notices first"] or salience.get("notices_first", ""),
            "recedes": stated["Recedes"] or salience.get("recedes", ""),
            "native_vocabulary": list(filter(None, words)) or salience.get("native_vocabulary", []),
        },
    }


def render_lenses(lenses: dict[str, LensEntry], corpus_name: str) -> str:
    fields = {"schema_version": 1, "corpus": corpus_name, "generated_from": "lens-specifications"}
    return dump_json({**fields, "kinds": KINDS, "lenses": dict(sorted(lenses.items()))})


def regenerate_lenses(corpus: Corpus) -> dict[str, LensEntry]:
    """An entry for each specification. Entries whose specification is absent stay, and are reported."""
    lenses = read_lenses(corpus)
    for slug in lens_files(corpus):
        lenses[slug] = lens_entry(slug, corpus.text(lens_path(slug)), lenses.get(slug, {}))
    return lenses


def frontmatter_faults(text: str) -> list[str]:
    fields = fields_of(text)
    faults = [f"the frontmatter lacks `{key}`" for key in ("name", "slug") if not fields.get(key)]
    if fields.get("kind") not in KINDS:
        faults.append(f"`kind` must be one of {', '.join(KINDS)}")
    if not visibility_of(text):
        faults.append(f"`visibility` must be one of {', '.join(SCOPES)}")
    return faults


def save_lens(corpus: Corpus, text: str, place: str, *, replace: bool) -> str:
    """Check a specification, then write it together with the index. Returns its slug."""
    corpus.require("project", "saving a lens")
    titles = " ".join(
        found[1].lower() for line in scan_lines(text) if (found := heading(line)) and found[0] > 1
    )
    faults = frontmatter_faults(text)
    faults += [
        f"add the section `## {name}`" for name, sign in _SECTIONS.items() if not re.search(sign, titles)
    ]
    faults += [f"add a line `**{name}:** …`" for name, sign in _FIELDS.items() if not bold_field(text, sign)]
    if faults:
        raise InputError("\n".join(f"{place}: {fault}." for fault in faults))
    slug = require_slug(str(fields_of(text)["slug"]), "lens")
    if corpus.shareable and private(visibility_of(text)):
        raise RefusalError(
            f"{place}: a {visibility_of(text)} lens does not belong in corpus.commons/, which is shared. "
            "Save it in a corpus under corpus.local/."
        )
    with corpus.writing() as journal:
        if corpus.has(lens_path(slug)) and corpus.text(lens_path(slug)) != text and not replace:
            raise RefusalError(f"{lens_path(slug)} exists. Choose another slug, or pass --replace.")
        lenses = {**regenerate_lenses(corpus), slug: lens_entry(slug, text, {})}
        journal.publish({lens_path(slug): text, LENS_INDEX: render_lenses(lenses, corpus.name)})
    return slug
