"""The Classroom view."""
