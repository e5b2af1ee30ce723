"""What a plugin's class says about it, for `protloc plugins` and the reference."""

import inspect
from pathlib import Path
from typing import Any

import attrs

from protloc.learning.recipe.plugins import describe_type, parameters_of


def summary(cls: type) -> str:
    """The first paragraph of the docstring, on one line."""
    return " ".join(manual(cls).split("\n\n")[0].split())


def manual(cls: type) -> str:
    return inspect.cleandoc(cls.__doc__ or "")


def parameter_rows(cls: type) -> list[dict[str, str]]:
    """`parameter`, `default`, `takes` and `meaning` of each. Inherited options come last."""
    fields = sorted(
        parameters_of(cls).items(),
        key=lambda item: item[1].inherited and item[1].default is not attrs.NOTHING,
    )
    return [
        {
            "parameter": name,
            "default": "required" if field.default is attrs.NOTHING else _as_toml(field.default),
            "takes": ", ".join(
                filter(None, [describe_type(field.type), field.metadata.get("allowed")])
            ),
            "meaning": field.metadata.get("doc", ""),
        }
        for name, field in fields
    ]


def _as_toml(value: Any) -> str:
    from protloc.contracts.registry import REGISTRY

    if isinstance(value, attrs.Factory):  # type: ignore[arg-type]
        return "derived" if value.takes_self else _as_toml(value.factory())
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_as_toml, value))}]"
    if attrs.has(type(value)):
        value = REGISTRY.name_of(value)
    if isinstance(value, str | Path):
        return f'"{value}"'
    return str(value).lower()
