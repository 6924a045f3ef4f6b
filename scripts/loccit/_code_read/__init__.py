"""The code reader: module skills that must pass a closed-book exam."""
