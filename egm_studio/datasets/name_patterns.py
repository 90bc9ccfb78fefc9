"""The patterns with which users say where a path names its person."""

import re

from egm_studio.errors import InputError
from egm_studio.faces.image_formats import without_image_suffix

# Matching time grows with the power of this number.
_MAX_WILDCARDS = 8
_TOKEN = re.compile(r"\{[A-Za-z]\w*\}|\*+|#+|.", re.ASCII | re.DOTALL)


class NamePattern:
    """`{person}` and any other `{column}` take text; `*` skips text, `#` digits, `?` a character.

    A pattern describes the end of a path, with or without the image suffix, in any letter case.
    Fields take as little as they can, and never a slash.
    """

    def __init__(self, pattern: str) -> None:
        tokens = _TOKEN.findall(pattern.strip().replace("\\", "/").lower())
        fields = [token for token in tokens if len(token) > 1 and token[0] == "{"]
        if "{person}" not in fields:
            raise InputError(
                f"People come from folder, name or a pattern with {{person}} in it, not {pattern!r}"
            )
        if len(set(fields)) < len(fields):
            raise InputError(f"The pattern {pattern!r} has the same field twice")
        if len(fields) + sum(token[0] in "*#" for token in tokens) > _MAX_WILDCARDS:
            raise InputError(f"A pattern can have at most {_MAX_WILDCARDS} fields and wildcards")
        wildcards = {"*": "[^/]*", "#": r"\d+", "?": "[^/]"}
        pieces = [
            f"(?P<{token[1:-1]}>[^/]+?)"
            if token in fields
            else wildcards.get(token[0], re.escape(token))
            for token in tokens
        ]
        self._form = re.compile("".join(pieces), re.IGNORECASE)
        self._depth = tokens.count("/") + 1

    def fields(self, path: str) -> dict[str, str]:
        """What each field takes from `path`; empty if the path does not fit."""
        tail = "/".join(path.split("/")[-self._depth :])
        match = self._form.fullmatch(without_image_suffix(tail)) or self._form.fullmatch(tail)
        return {key: text.strip() for key, text in match.groupdict().items()} if match else {}
