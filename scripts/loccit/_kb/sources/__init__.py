"""Fetching and reading sources, and telling whether they have changed."""
