"""Cores, shared work, compiled loops and fingerprints."""
