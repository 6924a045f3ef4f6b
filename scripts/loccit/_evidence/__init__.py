"""Quotes, values, search, redaction and intervals."""
