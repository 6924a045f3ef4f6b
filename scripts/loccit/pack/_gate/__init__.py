"""The coverage gate: a pure function of the sources and the recorded evidence."""
