#!/usr/bin/env python3
"""A direct call of `loccit wilson`."""

from run import launch

if __name__ == "__main__":
    launch("wilson")
