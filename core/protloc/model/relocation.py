"""Pointing a trained model at other files."""

from collections.abc import Mapping
from typing import Any

from protloc.contracts.storage import parts_of, replace_parts
from protloc.data.errors import UserError, suggest
from protloc.learning.recipe.plugins import with_parameters
from protloc.running.fields import fields_of


def relocate(fitted: Any, settings: Mapping[str, Any]) -> Any:
    """`fitted` with new values for the parameters that its plugins declare `movable`."""
    known = {name for part in parts_of(fitted) for name in getattr(part, "movable", ())}
    for key in settings:
        if key not in known:
            raise UserError(
                f"'{key}' cannot be set in a trained model: only the files that it reads can. "
                + suggest(key, known)
            )

    def move(part: Any) -> Any:
        moved = {key: settings[key] for key in getattr(part, "movable", ()) if key in settings}
        if not moved:
            return None
        return with_parameters(type(part), moved, replace_parts(fields_of(part), move))

    return replace_parts(fitted, move)
