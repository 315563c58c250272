"""What every group of settings has in common."""

from collections.abc import Iterable, Mapping
from numbers import Number
from os import PathLike
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, validate_by_name=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type(cls, value: object, info: ValidationInfo) -> object:
        """Takes one item for a list, a number or path for text, and a choice in any case."""
        expected = without_none(cls.model_fields[str(info.field_name)].annotation)
        if get_origin(expected) is tuple and value is not None:
            if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
                return tuple(map(_as_text, value))
            return (_as_text(value),)
        if get_origin(expected) is Literal and isinstance(value, str):
            return value.strip().lower()
        return _as_text(value) if expected is str else value


def without_none(annotation: Any) -> Any:
    """The X of `X | None`."""
    return get_args(annotation)[0] if get_origin(annotation) in (Union, UnionType) else annotation


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, Number | PathLike) else value
