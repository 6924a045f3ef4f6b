"""A build, from its plan to its publication."""
