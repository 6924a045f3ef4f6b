"""Building an app from a corpus."""
