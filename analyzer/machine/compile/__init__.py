"""Turns instructions' terms into NumPy functions."""
