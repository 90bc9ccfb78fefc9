"""A data set with its settings, edits and results; its file and its exports."""
