"""Dates, amounts and other values in a text."""
