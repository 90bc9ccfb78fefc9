"""The local descriptions of a face (1)."""
