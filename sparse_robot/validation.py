"""The base of all settings, and their errors in plain words."""

import difflib
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from sparse_robot.errors import UserError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _truth_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and "bool" not in str(cls.model_fields[info.field_name or ""].annotation):
            raise ValueError("it cannot be true or false")
        return value

    @classmethod
    def parse(cls, values: Any, prefix: str = "") -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
        key = prefix + ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise UserError(f"There is no setting {key!r}. {cls._suggest(problem['loc'])}")
        if problem["type"] == "missing":
            raise UserError(f"The setting {key} is missing.")
        reason = "it should be a group of settings" if problem["type"] == "model_type" else problem["msg"]
        reason = reason.removeprefix("Value error, ").replace("Input should", "it should")
        raise UserError(f"The setting {key} is {problem['input']!r:.80}, but {reason}.")

    @classmethod
    def _suggest(cls, location: tuple[int | str, ...]) -> str:
        group: Any = cls
        for name in location[:-1]:
            group = group.model_fields[name].annotation if hasattr(group, "model_fields") else group.__args__[-1]
        close = difflib.get_close_matches(str(location[-1]), group.model_fields, n=1)
        return f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(group.model_fields)}."
