"""Masking keys and passwords before any text is shown or stored."""
