"""What code can find wrong with a statement, with no model."""
