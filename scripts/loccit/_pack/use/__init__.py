"""Using a pack: ask, search, link, serve and watch."""
