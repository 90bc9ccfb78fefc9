"""From users' files to aligned faces."""
