"""Atomic writes, locks, the journal, and Markdown and schema helpers."""
