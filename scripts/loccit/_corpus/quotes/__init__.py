"""Checking quotations against the texts of a corpus."""
