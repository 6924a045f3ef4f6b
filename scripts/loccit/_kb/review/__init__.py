"""Checking a knowledge base, and its sources for drift."""
