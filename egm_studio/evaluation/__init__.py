"""Splits and protocols, scores and error rates."""
