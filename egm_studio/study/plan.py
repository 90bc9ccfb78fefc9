"""What a user chooses in a study: each run's method, and the split that the runs share."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from egm_studio.engine.presets import PRESETS, preset
from egm_studio.engine.settings import Settings
from egm_studio.study.edits import Edits
from egm_studio.study.record import Record

MOST_REPEATS = 50
AUTOMATIC_AT_0 = ("grid_columns", "grid_rows")


class Method(Record):
    """Settings, and the preset that they began as.

    Examples
    --------
    >>> egm.Method.of("e-nmegm", nodes=16)
    <Method e-nmegm (nodes=16)>
    """

    preset: str
    settings: Settings

    @classmethod
    def of(cls, name: str, /, **changes: Any) -> Self:
        """A preset with any settings changed."""
        return cls(preset=name.strip().lower(), settings=preset(name).changed(**changes))

    def changed(self, /, **changes: Any) -> Self:
        return self.but(settings=self.settings.changed(**changes)) if changes else self

    @property
    def changes(self) -> dict[str, Any]:
        """How the settings differ from the preset."""
        return self.settings.differences(PRESETS.get(self.preset, Settings()))

    @property
    def name(self) -> str:
        changes = ", ".join(assignments(self.changes))
        return f"{self.preset} ({changes})" if changes else self.preset

    def __repr__(self) -> str:
        return f"<Method {self.name}>"

    __str__ = __repr__


class Plan(Record):
    """What all runs share, so that they make the same claims.

    With no `protocol`, the data's own roles are used, or else the protocol that fits the data.
    `repeats` draws that many splits, from `seed` upwards. `sample_impostors` borrows the sample's
    people as impostors, for data with too few of its own. `corrections` are the eyes, roles and
    exclusions given by hand.
    """

    protocol: str | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = 1
    sample_impostors: bool = False
    corrections: Edits = Edits()


def assignments(changes: Mapping[str, Any]) -> list[str]:
    """Settings as `name=value`, in the form that `--set` reads back exactly."""

    def typed(value: Any) -> str:
        return value if isinstance(value, str) else repr(value).lower().removesuffix(".0")

    return [f"{name}={typed(value)}" for name, value in changes.items()]
