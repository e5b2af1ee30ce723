"""Trained models: fitting, saving and loading them."""
