"""Orders, workers and isolation. Knows no product's stages."""
