"""From a question to the files worth reading, and the record of the answer."""
