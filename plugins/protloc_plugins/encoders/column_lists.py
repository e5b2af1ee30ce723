"""Parameters that list the columns to make."""

from collections.abc import Collection

from protloc import UserError


def check_distinct(**parameters: Collection[object]) -> None:
    """Refuse a list that would give no columns, or the same column twice."""
    for name, values in parameters.items():
        if not values or len(set(values)) < len(values):
            raise UserError(f"'{name}' must hold at least one value, and each only once.")
