"""The Diagnose view."""
