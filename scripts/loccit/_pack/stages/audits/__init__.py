"""The four audits of a pack."""
