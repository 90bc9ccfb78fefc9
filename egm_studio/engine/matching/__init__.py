"""Placing a graph in an image at the least cost, (2) to (5)."""
