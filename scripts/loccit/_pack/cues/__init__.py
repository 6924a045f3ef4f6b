"""What code alone can show in the sources: numbered invoices, sums against their items, and stated dates."""
