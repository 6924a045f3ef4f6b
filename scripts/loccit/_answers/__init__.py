"""What people take away from a folder: a checked text, or a table."""
