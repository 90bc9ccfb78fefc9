"""The papers' mathematics on arrays. No files, no Qt."""
