"""Choosing what goes into a context, and writing it."""
