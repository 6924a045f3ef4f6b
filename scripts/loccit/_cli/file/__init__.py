"""The commands on one file: `read`, `quote`, `values` and `redact`."""
