"""The symbols and imports of source code."""
