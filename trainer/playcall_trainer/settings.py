"""The base of every part of a recipe. Each part declares its own settings, beside the code that reads them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

Fraction = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[int, Field(gt=0, le=2**20)]
"""The size of anything that is allocated. `recipe/limits.py` bounds the products of these."""
Units = Annotated[tuple[Size, ...], Field(max_length=256)]
Capacity = Annotated[int, Field(gt=0, le=2**27)]
Copies = Annotated[int, Field(gt=0, le=2**16)]
MAX_PROCESSES = 1024


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        given = cls.expand(given)
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                facts = {"key": str(key), "known": ", ".join(known)}
                raise PydanticCustomError("unknown_key", 'unknown key "{key}"', facts)
        return given

    @classmethod
    def expand(cls, given: Any) -> Any:
        """Turns a shorthand, such as a bare number for a schedule, into the full form."""
        return given
