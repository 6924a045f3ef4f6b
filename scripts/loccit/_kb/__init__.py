"""The evidence-tracked knowledge base."""
