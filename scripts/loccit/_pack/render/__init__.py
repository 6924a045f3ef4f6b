"""A record as the files of a pack."""
