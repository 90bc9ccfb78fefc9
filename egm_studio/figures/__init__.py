"""Results as scenes, for the window and the exports alike."""
