"""What code can work out from the values in the sources: conflicts, totals and a timeline."""
