"""The error for a user's mistake, and the wording that such errors share."""

from collections.abc import Iterable, Sequence


class UserError(ValueError):
    """A mistake that the user can fix. The message names the place, the cause and the remedy."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest valid one, or lists them."""
    from difflib import get_close_matches

    by_lower = {option.lower(): option for option in sorted(known)}
    nearest = get_close_matches(name.lower()[:100], by_lower, n=1)
    if nearest:
        return f"Did you mean '{by_lower[nearest[0]]}'?"
    return f"Choose from: {some(list(by_lower.values()), 20)}." if by_lower else "There are none."


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few of `names`, and how many more there are."""
    shown = ", ".join(name if len(name) <= 60 else f"{name[:57]}..." for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    """'1 protein', '2 proteins'."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
