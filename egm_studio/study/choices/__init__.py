"""What a user chooses in a study: the split, the runs and their edits."""
