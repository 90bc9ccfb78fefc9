"""Counts and lists, as every message words them."""

from collections.abc import Collection


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 photo" and "1,200 photos"."""
    many = many or ("people" if one == "person" else f"{one}s")
    return f"{count:,} {one if count == 1 else many}"


def some_of(names: Collection[str], most: int) -> str:
    """Such as "s1, s2 and 38 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + more
