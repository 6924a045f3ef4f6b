"""Putting a published pack to use: search, ask, link, serve and watch."""
