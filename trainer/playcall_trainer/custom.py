"""Parts of a recipe whose `kind` is a user's own `module:Class`."""

import inspect
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue, PlainSerializer, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core.core_schema import ValidationInfo

from playcall.errors import BadInput


class CustomSettings(BaseModel):
    """Every key but `kind` is passed to the class."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, JsonValue]

    kind: str
    _key: str = ""
    """Where in the recipe this is, for errors."""

    @classmethod
    def in_network(cls, given: dict[str, Any], info: ValidationInfo) -> "CustomSettings":
        settings = cls.model_validate(given)
        settings._key = f"network.{info.field_name}"
        return settings

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    def require_signature(self, method: Callable[..., Any], name: str, *arguments: str) -> None:
        try:
            inspect.signature(method).bind(*arguments)
        except TypeError as error:
            raise BadInput(
                f'"{self._key}": {self.kind} needs a method {name}({", ".join(arguments)}): {error}'
            ) from None


def or_custom(validate: Callable[[dict[str, Any], ValidationInfo], BaseModel]) -> WrapValidator:
    """Lets a union of settings also take a `module:Class`. It needs `AS_ITS_OWN_CLASS` beside it."""

    def choose(given: Any, built_in: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        stated = {"kind": given} if isinstance(given, str) else given
        return validate(stated, info) if _is_custom(stated) else built_in(given)

    return WrapValidator(choose)


AS_ITS_OWN_CLASS = PlainSerializer(lambda settings, info: settings.model_dump(mode=info.mode, exclude=info.exclude))


def _is_custom(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("kind"), str) and ":" in node["kind"]
