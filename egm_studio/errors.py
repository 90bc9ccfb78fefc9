"""The one error that users are meant to read."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, name or setting cannot be used. The message is one line that names the cause.

    Examples
    --------
    >>> try:
    ...     egm.Method.of("e-nmegm", graph="round")
    ... except egm.InputError as error:
    ...     print(error)
    The setting graph cannot be 'round': choose from learned, rectangle, optimum, fiducial
    """


def check_choice(argument: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is none of an argument's choices, and name them."""
    if not isinstance(value, str) or value not in (choices := list(choices)):
        raise InputError(f"{argument} cannot be {value!r:.80}: choose from {', '.join(choices)}")


def check_kind(argument: str, value: object, kind: type, source: str) -> None:
    """Refuse a value of another kind, and name the call that is the `source` of right ones."""
    if not isinstance(value, kind):
        raise InputError(f"{argument} must be what {source} gives, not a {type(value).__name__}")
