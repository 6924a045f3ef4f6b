"""Holding claims, pages and answers against their quotes, with the shared checker."""
