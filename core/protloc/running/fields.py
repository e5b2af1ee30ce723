"""The fields that make an attrs object what it is. It imports little, as `--help` waits for it."""

from typing import Any

import attrs


def fields_of(value: Any) -> dict[str, Any]:
    """What an attrs object was built from, by keyword. Its other fields derive from these."""
    return {f.alias: getattr(value, f.name) for f in attrs.fields(type(value)) if f.init}
