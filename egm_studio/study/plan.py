"""Everything that a user chooses in a study. With the photos, it decides every result."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from egm_studio.engine.presets import PRESETS, TABLE_ONE, preset
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError
from egm_studio.study.edits import Edits, Record

MOST_REPEATS = 50
AUTOMATIC_AT_0 = ("grid_columns", "grid_rows")


class Method(Record):
    """Settings, the preset that they began as, and a `label` if the user gave one."""

    preset: str
    settings: Settings
    label: str = ""

    @classmethod
    def of(cls, name: str, /, **changes: Any) -> Self:
        """A preset with any settings changed."""
        return cls(preset=name.strip().lower(), settings=preset(name).changed(**changes))

    def changed(self, /, **changes: Any) -> Self:
        return self.but(settings=self.settings.changed(**changes), label="")

    @property
    def changes(self) -> dict[str, Any]:
        """How the settings differ from the preset."""
        return self.settings.differences(PRESETS.get(self.preset, Settings()))

    @property
    def name(self) -> str:
        changes = ", ".join(assignments(self.changes))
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

    @property
    def methods(self) -> tuple[Method, ...]:
        """The one being studied, and then those compared."""
        return self.method, *self.compared

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced. Raises `InputError` on bad values."""
        try:
            return super().but(**changes)
        except ValidationError as error:
            problem = error.errors()[0]
            name, reason = problem["loc"][0], problem["msg"].replace("Input", "it", 1)
            raise InputError(f"{name} cannot be {problem['input']!r}: {reason}") from None

    def preset(self, name: str) -> Method:
        """A preset for these photos: it keeps their alignment."""
        return Method.of(name, alignment=self.method.settings.alignment)

    def with_alignment(self, alignment: str) -> Self:
        """Alignment describes the photos, so it holds for every method that is compared on them."""

        def aligned(method: Method) -> Method:
            return method.but(settings=method.settings.changed(alignment=alignment))

        return self.but(method=aligned(self.method), compared=tuple(map(aligned, self.compared)))


def assignments(changes: Mapping[str, Any]) -> list[str]:
    """Settings as `name=value`, in the form that `--set` reads back exactly."""

    def typed(value: Any) -> str:
        return value if isinstance(value, str) else repr(value).lower().removesuffix(".0")

    return [f"{name}={typed(value)}" for name, value in changes.items()]
