"""Loops and formulas that several plugins share."""
