"""Answers from a library, with checked quotations."""
