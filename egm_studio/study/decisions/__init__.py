"""Deciding one claim, or who one photo shows, and the threshold for both."""
