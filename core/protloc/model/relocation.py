"""Pointing a trained model at other files."""

from collections.abc import Mapping
from typing import Any

import attrs

from protloc.contracts.storage import parts_of
from protloc.data.errors import UserError, suggest
from protloc.learning.recipe.plugins import with_parameters


def relocate(fitted: Any, settings: Mapping[str, Any]) -> Any:
    """`fitted` with new values for the parameters that its plugins declare `movable`."""
    known = {name for part in parts_of(fitted) for name in getattr(part, "movable", ())}
    for key in settings:
        if key not in known:
            raise UserError(
                f"'{key}' cannot be set in a trained model: only the files that it reads can. "
                + suggest(key, known)
            )

    def rebuild(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(rebuild, value))
        if isinstance(value, dict):
            return {key: rebuild(item) for key, item in value.items()}
        if not attrs.has(type(value)):
            return value
        fields = (field for field in attrs.fields(type(value)) if field.init)
        kept = {field.alias: rebuild(getattr(value, field.name)) for field in fields}
        moved = {key: settings[key] for key in getattr(value, "movable", ()) if key in settings}
        return with_parameters(type(value), moved, kept)

    return rebuild(fitted)
