"""The public way in: `main` runs the command line."""

from loccit._cli.root import main

__all__ = ["main"]
