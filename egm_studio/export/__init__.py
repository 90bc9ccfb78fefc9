"""Figures, animations, tables and the report, as files."""
