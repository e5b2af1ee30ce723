"""Search programs and their databases."""
