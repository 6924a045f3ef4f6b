"""Walking, hashing and decoding, with one reader per format."""
