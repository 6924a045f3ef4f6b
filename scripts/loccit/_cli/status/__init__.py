"""`loccit status`: one line on each thing that any product keeps in a folder."""
