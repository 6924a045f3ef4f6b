"""Loccit: notes in which every claim leads to the exact words of a source.

The public interface is the command line, its JSON output and the stored formats. Every module whose
name starts with an underscore is private and may change in any release.
"""

__version__ = "0.1.0"
