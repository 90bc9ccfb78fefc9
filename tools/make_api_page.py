"""Write docs/api.md from the public names' docstrings: `python tools/make_api_page.py`."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import egm_studio as egm

PAGE = Path(__file__).parents[1] / "docs" / "api.md"

INTRODUCTION = """\
# API

<!-- Written by `python tools/make_api_page.py`. Edit the docstrings instead. -->

Every name of `egm_studio`. [Python](python.md) shows them at work together. The examples follow
`import egm_studio as egm` and `import numpy as np`."""
LISTS = ("Parameters", "Attributes", "Returns", "Yields", "Raises", "See Also")


def page() -> str:
    names = sorted(egm.__all__, key=str.lower)
    contents = ", ".join(f"[`{name}`](#{name.lower()})" for name in names)
    blocks = [INTRODUCTION, contents]
    for name in names:
        public = getattr(egm, name)
        blocks.append(f"## {name}")
        if inspect.isclass(public):
            blocks += [*markdown(public.__doc__), *members(public)]
        elif callable(public):
            blocks += [f"`egm.{name}{parameters(public)}`", *markdown(public.__doc__)]
        else:
            blocks += markdown(public.__doc__)
    return "\n\n".join(filter(None, blocks)) + "\n"


def members(public: type) -> Iterator[str]:
    """A member is for users if its docstring has numpydoc sections."""
    ours = [one for one in reversed(public.__mro__) if one.__module__.startswith("egm_studio")]
    for name, member in {k: v for one in ours for k, v in vars(one).items()}.items():
        is_property = isinstance(member, property | cached_property)
        if name.startswith("_") or not (is_property or inspect.isroutine(member)):
            continue
        if "---\n" in (member.__doc__ or ""):
            call = "" if is_property else parameters(getattr(public, name))
            yield f"### {public.__name__}.{name}{call}".replace("*", r"\*")
            yield from markdown(member.__doc__)


def parameters(function) -> str:
    """The signature without its annotations, as the docstring gives the types."""
    given = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    return str(inspect.Signature(bare))


def markdown(docstring: str | None) -> Iterator[str]:
    summary, *rest = re.split(
        r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(docstring or ""), flags=re.M
    )
    yield summary.strip()
    for title, body in zip(rest[::2], map(str.strip, rest[1::2]), strict=True):
        yield f"**{title}**"
        if title in LISTS:
            yield "\n".join(map(list_item, re.split(r"\n+(?=\S)", body)))
        else:
            for part in body.split("\n\n"):
                yield f"```pycon\n{part}\n```" if part.startswith(">>>") else part


def list_item(text: str) -> str:
    head, _, description = text.partition("\n")
    name, _, kind = head.partition(" : ")
    label = f"`{name}` ({kind})" if kind else f"`{name}`"
    return f"- {label}: {' '.join(description.split())}".removesuffix(": ")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
