"""What a pack holds, as typed records."""
