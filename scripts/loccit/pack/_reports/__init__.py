"""The files of a pack, rendered from its record."""
