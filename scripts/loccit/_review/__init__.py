"""The review page: one offline viewer that shows a statement beside its source."""
