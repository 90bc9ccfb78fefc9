"""The study file (.egm), which docs/study-file.md describes."""
