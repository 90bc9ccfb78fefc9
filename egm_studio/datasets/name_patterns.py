"""The patterns that say where a path names its person."""

import re

from egm_studio.errors import InputError
from egm_studio.faces.image_formats import without_image_suffix

# Matching time grows with the power of this number.
_MAX_WILDCARDS = 8
_TOKEN = re.compile(r"\{(?P<field>[a-z]\w*)(:(?P<form>[^{}]*))?\}|\*+|#+|.", re.ASCII | re.DOTALL)
_WILDCARDS = {"*": "[^/]*", "#": r"\d+", "?": "[^/]"}
_FORMS = {None: "[^/]+?", "*": "[^/]+", "d": r"\d+"}
_ANY_DEPTH = "/**"


class NamePattern:
    """`{person}` and any other `{column}` take text; `*` skips text, `#` digits, `?` a character.

    A pattern describes the end of a path, with or without the image suffix, in any letter case;
    one that ends in `/**` describes its start. A field takes as little as it can, and never a
    slash; `{person:3}` takes three characters, `{person:d}` digits, `{person:*}` all that it can.
    `{person}` may stand at several folder levels, which then make one name.
    """

    def __init__(self, pattern: str) -> None:
        text = pattern.strip().replace("\\", "/").lower()
        self._from_start = text.endswith(_ANY_DEPTH)
        levels = [list(_TOKEN.finditer(one)) for one in text.removesuffix(_ANY_DEPTH).split("/")]
        tokens = [token for level in levels for token in level]
        self._fields = [token["field"] for token in tokens if token["field"]]
        if "person" not in self._fields:
            raise InputError(
                f"People come from folder, name or a pattern with {{person}} in it, not {pattern!r}"
            )
        columns = [field for field in self._fields if field != "person"]
        naming_levels = sum(any(token["field"] == "person" for token in one) for one in levels)
        if len(set(columns)) + naming_levels < len(self._fields):
            raise InputError(f"The pattern {pattern!r} has the same field twice")
        if len(self._fields) + sum(token[0][0] in "*#" for token in tokens) > _MAX_WILDCARDS:
            raise InputError(f"A pattern can have at most {_MAX_WILDCARDS} fields and wildcards")
        self._form = re.compile("/".join("".join(map(_regex, one)) for one in levels), re.I)
        self._depth = len(levels)

    def fields(self, path: str) -> dict[str, str]:
        """What each field takes from `path`; empty if the path does not fit."""
        parts = path.split("/")
        part = "/".join(parts[:-1][: self._depth] if self._from_start else parts[-self._depth :])
        match = self._form.fullmatch(without_image_suffix(part)) or self._form.fullmatch(part)
        found: dict[str, str] = {}
        for field, text in zip(self._fields, match.groups() if match else (), strict=False):
            found[field] = f"{found[field]}/{text.strip()}" if field in found else text.strip()
        return found


def _regex(token: re.Match[str]) -> str:
    if not token["field"]:
        return _WILDCARDS.get(token[0][0], re.escape(token[0]))
    if (form := token["form"]) in _FORMS:
        return f"({_FORMS[form]})"
    if not re.fullmatch(r"0?[1-9][0-9]?", form):
        raise InputError(
            f"In a pattern's {token[0]}, a width from 1 to 99, d or * follows the colon"
        )
    return f"([^/]{{{int(form)}}})"
