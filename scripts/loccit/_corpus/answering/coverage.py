"""Where an answer rests on less than its protocol asks for."""

from collections.abc import Mapping, Sequence

from loccit._corpus.library import paths
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.provenance import coverage_of


def thin_spots(corpus: Corpus, protocol: str, read: Mapping[str, str], served: Sequence[int]) -> list[str]:
    """`read` gives the source of each file that was read, and `served` each sub-claim's number of sources."""
    if not read and not any(served):
        return ["no source was read"]
    spots = []
    if unserved := served.count(0):
        spots.append(f"{unserved} of {len(served)} sub-claims without a source")
    if protocol == "S" and (single := served.count(1)):
        spots.append(f"{single} of {len(served)} sub-claims on one source")
    if corpus.mode == "project" and read:
        if all(path == paths.light_path(slug) for path, slug in read.items()):
            spots.append("only light references were read")
        partial = [slug for slug in dict.fromkeys(read.values()) if coverage_of(corpus, slug) == "partial"]
        spots += [f"{slug} was ingested in part" for slug in partial]
    return spots
