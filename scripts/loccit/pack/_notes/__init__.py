"""Writing, checking, reusing and correcting the note on each file."""
