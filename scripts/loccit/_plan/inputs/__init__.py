"""Reading the planning documents of a project."""
