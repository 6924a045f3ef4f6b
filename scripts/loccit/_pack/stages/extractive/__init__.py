"""Notes without a model."""
