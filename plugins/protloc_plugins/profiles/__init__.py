"""Profiles, and the files that hold them."""
