"""The offline site."""
