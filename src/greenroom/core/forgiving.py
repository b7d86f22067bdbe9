"""Types for another program's JSON, in which a null or an odd item costs only itself."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticOmit

T = TypeVar("T")


def _omit_if_odd(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    try:
        return handler(value)
    except ValidationError:
        raise PydanticOmit from None


Items = list[Annotated[T, WrapValidator(_omit_if_odd)]]
"""A list in which an odd item is left out, rather than sinking the page."""


class Foreign(BaseModel):
    """A record in which null means absent, and a number may stand for a text."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value
