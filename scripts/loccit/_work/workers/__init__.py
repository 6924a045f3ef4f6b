"""The workers that need no conversation, and the choice between workers."""
