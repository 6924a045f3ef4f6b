#!/usr/bin/env python3
"""A direct call of `loccit check-quotes`."""

from run import launch

if __name__ == "__main__":
    launch("check-quotes")
