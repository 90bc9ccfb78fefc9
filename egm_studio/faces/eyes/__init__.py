"""The eye finder."""
