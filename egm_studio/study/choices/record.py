"""The base of the values that a user chooses and a study file holds."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from egm_studio.errors import InputError

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)


class _PlainErrors(ModelMetaclass):
    """Overriding `__init__` instead would also hide where in a study file a fault lies."""

    def __call__(cls, *arguments: Any, **fields: Any) -> Any:
        try:
            return super().__call__(*arguments, **fields)
        except ValidationError as error:
            problem = error.errors()[0]
            name, reason = problem["loc"][0], problem["msg"].replace("Input", "it", 1)
            if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
                names = ", ".join(cls.model_fields)  # type: ignore[attr-defined]
                raise InputError(f"There is no {name} to set here: choose from {names}") from None
            if problem["type"] == "missing":
                raise InputError(f"{name} is incomplete") from None
            raise InputError(f"{name} cannot be {problem['input']!r:.80}: {reason}") from None


class Record(BaseModel, metaclass=_PlainErrors):
    """An immutable, validated value. Making one of bad values raises `InputError`."""

    model_config = ConfigDict(defer_build=True, frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return type(self)(**dict(self) | changes)
