"""Putting the skills into Claude Code, and checking an installation."""
