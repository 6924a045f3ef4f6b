"""A repository at one commit, and its modules."""
