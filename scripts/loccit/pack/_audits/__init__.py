"""The four audits, and the planted faults that audit them."""
