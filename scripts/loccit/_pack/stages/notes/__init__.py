"""Writing, checking and revising notes."""
