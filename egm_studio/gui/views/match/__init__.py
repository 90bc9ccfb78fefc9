"""The Match view."""
