"""What a corpus stores: its catalogue, indexes, tasks and lenses."""
