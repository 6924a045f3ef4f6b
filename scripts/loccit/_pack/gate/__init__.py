"""The rows from which coverage is derived."""
