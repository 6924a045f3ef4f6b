"""The command line: parse, call, print."""

from loccit.cli._main import main

__all__ = ["main"]
