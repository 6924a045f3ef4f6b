"""`loccit kb`."""
