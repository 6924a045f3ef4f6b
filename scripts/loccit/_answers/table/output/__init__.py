"""A table as a report, as JSON and as files to hand on."""
