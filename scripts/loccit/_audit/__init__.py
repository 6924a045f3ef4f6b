"""Auditing any work: batched jobs, planted faults, rounds and rates."""
