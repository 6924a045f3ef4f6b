"""Checking statements against their sources. `checker.py` is the way in."""
