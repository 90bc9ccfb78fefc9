"""`egm-studio settings`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from egm_studio.cli import options
from egm_studio.cli.console import answer


@click.command(short_help="List the settings, presets and protocols.")
@options.as_json
def settings(as_json: bool) -> None:
    """List what --set, --method and --protocol take.

    \b
    Example:
      egm-studio settings --json
    """
    record = reference()
    answer(as_json, record, _lines(record))


def reference() -> dict[str, Any]:
    """Every setting, each preset's differences from the defaults, and the protocols."""
    from egm_studio.engine.presets import PRESETS
    from egm_studio.engine.settings import Settings, about, choices, limits
    from egm_studio.evaluation.protocols.registry import PROTOCOLS

    described = [
        {
            "name": name, "default": default, "choices": choices(name), "limits": limits(name),
            "group": about(name).group, "label": about(name).label, "symbol": about(name).symbol,
            "help": about(name).help, "applies_when": about(name).when,
        }
        for name, default in Settings()
    ]  # fmt: skip
    groups = [setting["group"] for setting in described]
    return {
        "settings": sorted(described, key=lambda setting: groups.index(setting["group"])),
        "presets": {name: preset.differences(Settings()) for name, preset in PRESETS.items()},
        "protocols": {name: protocol.description for name, protocol in PROTOCOLS.items()},
    }


def values_of(setting: dict[str, Any]) -> str:
    """What a setting of `reference` can be, in words."""
    if setting["limits"]:
        return "{:g} to {:g}".format(*setting["limits"])
    return ", ".join(setting["choices"] or ("true", "false"))


def _lines(record: dict[str, Any]) -> Iterator[str]:
    from egm_studio.study.choices.plan import assignments

    for group, members in groupby(record["settings"], lambda setting: setting["group"]):
        yield f"{group} (--set)"
        for setting in members:
            (default,) = assignments({setting["name"]: setting["default"]})
            yield f"  {default}  [{values_of(setting)}]"
            yield from click.wrap_text(setting["help"], 96, " " * 6, " " * 6).splitlines()
        yield ""
    yield "Presets (--method)"
    for name, changes in record["presets"].items():
        yield f"  {name:13}{' '.join(assignments(changes)) or 'the defaults'}"
    yield from ("", "Protocols (--protocol)")
    for name, description in record["protocols"].items():
        yield f"  {name:13}{description}"
