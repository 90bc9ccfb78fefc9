"""From paths and tables to named photos."""
