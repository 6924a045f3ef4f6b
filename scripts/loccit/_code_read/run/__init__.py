"""A run: each module through its rounds of writing and exams."""
