"""Where the files of a source lie, from the root of a corpus."""

from loccit._corpus.library.corpus import Corpus


def light_path(slug: str) -> str:
    return f"references/{slug}.md"


def deep_path(slug: str) -> str:
    return f"references/{slug}-deep.md"


def converted_path(slug: str) -> str:
    return f"sources/converted/{slug}.md"


def sidecar_path(slug: str) -> str:
    return f"sources/original/{slug}.source.md"


def judgements_path(slug: str) -> str:
    return f"references/_audit/{slug}.judged.json"


def distillation_path(slug: str, task: str) -> str:
    return f"distillations/{task}/{slug}-{task}.md"


def slug_table_path(corpus: Corpus) -> str:
    return "references/slug-table.json" if corpus.mode == "project" else "slug-table.json"
