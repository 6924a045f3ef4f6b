"""Running the readers: telling a format, reader processes, OCR and the cache."""
