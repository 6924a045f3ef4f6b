"""Bringing a source into a corpus."""
