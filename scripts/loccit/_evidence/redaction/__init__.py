"""Finding and masking personal identifiers."""
