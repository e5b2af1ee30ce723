"""A recipe as data: its keys, and the limits on its size."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from protloc.data import limits
from protloc.data.errors import UserError, suggest
from protloc.io.toml import RecipeError, mistake

_LAYOUT: dict[str, tuple[Any, str]] = {
    "name": (str, "text"),
    "description": (str, "text"),
    "trim_initial_met": (bool | str, 'true, false or "all"'),
    "vars": (dict, "a table: write [vars]"),
    "encoder": (list, "a list of tables: write [[encoder]]"),
    "classifier": (dict | str, "one table: write [classifier]"),
    "combiner": (list, "a list of tables: write [[combiner]]"),
    "output": (dict, "a table of tables: write [output.NAME]"),
    "weight": (str, "the name of a column"),
    "traits": (dict, 'a table of columns, such as { organism = "kingdom" }'),
}


def check_layout(document: Mapping[str, Any]) -> None:
    for key, value in document.items():
        if key not in _LAYOUT:
            raise mistake(key, f"Unknown key '{key}' in a recipe. {suggest(key, _LAYOUT)}")
        kind, words = _LAYOUT[key]
        wrong_word = key == "trim_initial_met" and value not in (True, False, "all")
        if not (isinstance(value, kind) or hasattr(value, "fit")) or wrong_word:
            raise mistake(key, f"'{key}' must be {words}.")
    if len(document.get("combiner", ())) > limits.RECIPE_DEPTH:
        raise UserError(f"The recipe is past the limit of {limits.RECIPE_DEPTH} combiners.")


_loading: ContextVar[tuple[int, list[int]] | None] = ContextVar("loading", default=None)


@contextmanager
def nested() -> Iterator[bool]:
    """Bound how deep and how often recipes load recipes. True for the outermost."""
    depth, loaded = _loading.get() or (0, [0])
    loaded[0] += 1
    if depth >= limits.RECIPE_DEPTH // 2 or loaded[0] > limits.RECIPE_LEARNERS:
        raise RecipeError(
            f"Recipes within recipes are past the limit of {limits.RECIPE_DEPTH // 2} levels or "
            f"{limits.RECIPE_LEARNERS:,} learners. Does one name itself?"
        )
    token = _loading.set((depth + 1, loaded))
    try:
        yield depth == 0
    finally:
        _loading.reset(token)


def is_of_models(document: Mapping[str, Any]) -> bool:
    """Whether a recipe's outputs are trained models, so that it is a model itself."""
    tables = document.get("output")
    return isinstance(tables, Mapping) and any(
        isinstance(table, Mapping) and "model" in table for table in tables.values()
    )


def as_plain_data(value: Any) -> Any:
    """`value` in the types that JSON and TOML hold."""
    if isinstance(value, Mapping):
        return {str(k): as_plain_data(v) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple):
        return [as_plain_data(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, bool | int | float) else str(value)
