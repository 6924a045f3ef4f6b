"""The orders that the code reader places."""
