"""Planning context: one lean file from a project's planning documents."""
