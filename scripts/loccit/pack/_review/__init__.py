"""The review page: one HTML file that shows each claim of a pack beside its source."""
