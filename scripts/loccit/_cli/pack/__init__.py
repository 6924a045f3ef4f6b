"""The commands that build and use a pack."""
