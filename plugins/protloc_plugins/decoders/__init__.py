"""Decoders, which turn scores by residue into spans."""
