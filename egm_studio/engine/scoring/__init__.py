"""Verifiers, and the scale on which their distances become scores."""
