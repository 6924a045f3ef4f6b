"""`loccit corpus` and `loccit check-quotes`."""
