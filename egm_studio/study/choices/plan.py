"""What a user chooses in a study: each run's method, and the split that the runs share."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from egm_studio.engine.presets import PRESETS, preset
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.record import Record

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
        """A preset with any settings changed.

        Parameters
        ----------
        name : str
            A key of `PRESETS`.
        **changes
            Settings by name.

        Returns
        -------
        Method
        """
        return cls(preset=name.strip().lower(), settings=preset(name).changed(**changes))

    def changed(self, /, **changes: Any) -> Self:
        """A copy with some settings changed.

        Parameters
        ----------
        **changes
            Settings by name.

        Returns
        -------
        Method
        """
        return self.but(settings=self.settings.changed(**changes)) if changes else self

    @property
    def changes(self) -> dict[str, Any]:
        """How the settings differ from the preset."""
        return self.settings.differences(PRESETS.get(self.preset, Settings()))

    @property
    def name(self) -> str:
        """The preset, and any `changes`."""
        changes = ", ".join(assignments(self.changes))
        return f"{self.preset} ({changes})" if changes else self.preset

    def __repr__(self) -> str:
        return f"<Method {self.name}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return self.settings._repr_html_()


def _as_texts(values: Any) -> Any:
    """A column's values are text, but may be given as numbers, and one alone without a list."""
    listed = [values] if isinstance(values, str | int) else values
    return tuple(map(str, listed)) if isinstance(listed, list | tuple | range) else listed


Values = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]


class Plan(Record):
    """What all runs share, so that they make the same claims.

    With no `protocol`, the data's own roles are used, or else the protocol that fits the data.
    `split_by` names a column to take a protocol's place: the values `train_on` train and evaluate,
    and `test_on` test. `balance` names a column whose values each role gets the same mix of.
    `repeats` draws that many splits, from `seed` upwards. `sample_impostors` borrows the sample's
    people as impostors, for data with too few of its own. `corrections` are the eyes, roles and
    exclusions given by hand.
    """

    protocol: str | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = 1
    sample_impostors: bool = False
    corrections: Edits = Edits()
    split_by: str = ""
    train_on: Values = ()
    test_on: Values = ()
    balance: str = ""

    def but(self, **changes: Any) -> Self:
        """Choosing one way to split drops the other, and a column's values go with the column."""
        for name in ("split_by", "balance"):
            if changes.get(name, "") is None:
                changes[name] = ""
        dropped: dict[str, Any] = {}
        if changes.get("split_by"):
            if changes.get("protocol") or changes.get("sample_impostors"):
                raise InputError("A split is by a column or by another rule: choose one of them")
            dropped = {"protocol": None, "sample_impostors": False}
        elif "protocol" in changes or changes.get("sample_impostors"):
            dropped = {"split_by": ""}
        is_other_column = (dropped | changes).get("split_by", self.split_by) != self.split_by
        if is_other_column or changes.keys() & {"train_on", "test_on"}:
            dropped |= {"train_on": (), "test_on": ()}
        plan = super().but(**dropped | changes)
        if (plan.train_on or plan.test_on) and not plan.split_by:
            raise InputError("Values to train or test on need a column to split by")
        return plan

    @property
    def draws_roles(self) -> bool:
        """Whether any roles that come with the data are set aside."""
        return bool(self.protocol or self.split_by)


def assignments(changes: Mapping[str, Any]) -> list[str]:
    """Settings as `name=value`, in the form that `--set` reads back exactly."""

    def typed(value: Any) -> str:
        return value if isinstance(value, str) else repr(value).lower().removesuffix(".0")

    return [f"{name}={typed(value)}" for name, value in changes.items()]
