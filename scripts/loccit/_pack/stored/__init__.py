"""Opening and checking a published pack."""
