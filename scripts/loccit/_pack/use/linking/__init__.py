"""Linking two packs."""
