"""The Help menu and its lessons."""
