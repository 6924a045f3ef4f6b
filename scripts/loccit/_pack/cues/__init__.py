"""Conflicts, totals and dates that code finds in the sources."""
