"""What a table holds, how its columns are given, and where it is kept."""
