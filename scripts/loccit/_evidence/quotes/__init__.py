"""Finding a quote in its source."""
