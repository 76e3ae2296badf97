"""A program's arguments and results in eager mode: copying, resizing and comparing them."""
