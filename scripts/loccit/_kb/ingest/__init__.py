"""An ingest pass, from opening to closeout."""
