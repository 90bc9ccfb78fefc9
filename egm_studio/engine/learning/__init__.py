"""Choosing a person's nodes by their discriminant power, section III-B."""
