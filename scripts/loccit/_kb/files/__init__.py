"""The files of a knowledge base: its tables, its pages and the project that holds them."""
