"""Everything that a user chooses in a study. With the photos, it decides every result."""

from typing import Annotated, Any, Self

from pydantic import Field

from egm_studio.engine.presets import PRESETS, TABLE_ONE, preset
from egm_studio.engine.settings import Settings
from egm_studio.study.edits import Edits, Record

MOST_REPEATS = 50


class Method(Record):
    """Settings, the preset that they began as, and a `label` if the user gave one."""

    preset: str
    settings: Settings
    label: str = ""

    @classmethod
    def of(cls, name: str, **changes: Any) -> Self:
        """A preset with any settings changed."""
        return cls(preset=name.strip().lower(), settings=preset(name).changed(**changes))

    def changed(self, **changes: Any) -> Self:
        return self.but(settings=self.settings.changed(**changes), label="")

    @property
    def changes(self) -> dict[str, Any]:
        """How the settings differ from the preset."""
        return self.settings.differences(PRESETS.get(self.preset, Settings()))

    @property
    def name(self) -> str:
        changes = ", ".join(
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in self.changes.items()
        )
        return self.label or (f"{self.preset} ({changes})" if changes else self.preset)


class Plan(Record):
    """`method` is the one being studied, and `compared` are those that are evaluated side by side.

    With no `protocol`, the data's own roles are used, or else the protocol that fits the data.
    `repeats` draws that many splits, from `seed` upwards. `sample_impostors` borrows the sample's
    people as impostors, for data with too few of its own.
    """

    method: Method = Method.of("e-nmegm")
    compared: tuple[Method, ...] = tuple(Method.of(name) for name in TABLE_ONE)
    protocol: str | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = 1
    sample_impostors: bool = False
    edits: Edits = Edits()
