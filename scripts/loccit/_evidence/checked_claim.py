"""A claim that one product has checked, in the form in which another takes it over."""

from typing import Literal, NamedTuple


class CheckedClaim(NamedTuple):
    """It holds only for the version of its file that has the hash `sha256`.

    Code found `quote` at `loc`. Readers get mended, so whoever takes it over looks for the quote again.
    """

    text: str
    quote: str
    loc: str
    sha256: str
    # `supported` only if an auditor judged this very claim, in a round that counted.
    standing: Literal["supported", "unjudged"]
    # Whether code picked these words from the file, with no model reading it.
    is_extract: bool = False
