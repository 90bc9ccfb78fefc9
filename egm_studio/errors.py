"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, name or setting cannot be used. The message is one line that names the cause."""
