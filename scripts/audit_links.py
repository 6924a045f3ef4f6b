#!/usr/bin/env python3
"""A direct call of `loccit audit-links`."""

from run import launch

if __name__ == "__main__":
    launch("audit-links")
