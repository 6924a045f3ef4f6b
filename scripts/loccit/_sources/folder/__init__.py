"""A folder: which of its files count, and their documents."""
