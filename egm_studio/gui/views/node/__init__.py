"""The Node view."""
