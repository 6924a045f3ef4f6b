"""A pack as data for the review page."""
