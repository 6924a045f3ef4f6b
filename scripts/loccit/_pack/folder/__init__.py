"""What code can tell about a folder before any note is written."""
