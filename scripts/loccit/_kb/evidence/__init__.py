"""Evidence rows, and the entries that rest on them."""
