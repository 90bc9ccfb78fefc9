"""Where nodes land: over all splits, between groups or runs, and again and again."""
