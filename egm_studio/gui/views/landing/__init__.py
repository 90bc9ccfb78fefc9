"""The view of where nodes land."""
