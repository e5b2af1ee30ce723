"""One grid of a search, and the settings that it stands for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, TypeAlias

import attrs

from protloc import Learner, UserError, param
from protloc.toolbox import fingerprint, parts_of
from protloc_plugins.combiners.tune.scoring import Metric

Settings: TypeAlias = Mapping[str, Any]

MOST_CANDIDATES = 100_000


@attrs.frozen
class Stage:
    """A grid of settings, of which the best `keep` go on."""

    grid: dict[str, Any] = param(doc="Lists of values, by variable or path.")
    keep: int = param(1, "How many winners go on.", at_least=1)
    together: bool = param(True, "Whether they form one list, where the grid's key takes one.")
    sample: int | None = param(None, "Proteins of each class, for this stage.", at_least=2)
    metric: Metric | None = param(None, "The figure that ranks them, for this stage.")

    def __attrs_post_init__(self) -> None:
        if not self.grid:
            raise UserError("'grid' is empty. Give it values, such as \"classifier.C\" = [1, 10].")

    def candidates(self, inner: Learner, earlier: Settings) -> list[Settings]:
        """Every combination, on top of the `earlier` settings. The last key varies fastest."""
        axes = self._axes(inner, earlier)
        return [{**earlier, **dict(zip(axes, one, strict=True))} for one in product(*axes.values())]

    def check(self, inner: Learner, earlier: Settings) -> Settings:
        """Refuse a key or value that `inner` does not take. Returns the first candidate."""
        axes = self._axes(inner, earlier)
        first = {**earlier, **{key: values[0] for key, values in axes.items()}}
        for key, values in axes.items():
            learners = (inner.override({**first, key: value}) for value in values)
            start = _described(next(learners))
            if len(values) > 1 and sum(_described(other) != start for other in learners) == 0:
                raise UserError(
                    f"The values of '{key}' in 'grid' all give the same learner. Tune only what "
                    "the encoders, the classifier or a combiner listed before tune uses."
                )
        return first

    def joined(self, inner: Learner, winners: Sequence[Settings]) -> Settings | None:
        """The best settings with the values of all `winners` in one list, if the key takes it."""
        (key, _), *others = flattened(self.grid).items()
        values = [winner[key] for winner in winners]
        single = all(isinstance(value, str | int | float) for value in values)
        if others or len(winners) == 1 or not (self.together and single):
            return None
        settings = {**winners[0], key: list(dict.fromkeys(values))}
        try:
            inner.override(settings)
        except UserError:
            return None
        return settings

    def _axes(self, inner: Learner, earlier: Settings) -> dict[str, list[Any]]:
        axes: dict[str, list[Any]] = {}
        words = {word for _, _, word in _abbreviations(inner.override(earlier))}
        for key, given in flattened(self.grid).items():
            given = given.tolist() if hasattr(given, "tolist") else given
            axes[key] = []
            for value in given if isinstance(given, list | tuple | range) else [given]:
                is_word = isinstance(value, str) and value in words
                axes[key] += _spelled_out(inner, earlier, key, str(value)) if is_word else [value]
            if not axes[key]:
                raise UserError(f"'{key}' in 'grid' has no values. List at least one.")
        if (size := math.prod(map(len, axes.values()))) > MOST_CANDIDATES:
            raise UserError(
                f"'grid' has {size:,} combinations, past the limit of {MOST_CANDIDATES:,}. "
                "Split it into stages."
            )
        return axes


def flattened(grid: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted classifier.C as a table within a table."""
    flat: dict[str, Any] = {}
    for key, value in grid.items():
        if isinstance(value, Mapping) and value and "use" not in value:
            flat |= {f"{key}.{rest}": values for rest, values in flattened(value).items()}
        else:
            flat[key] = value
    return flat


def _abbreviations(learner: Learner) -> Iterator[tuple[Any, str, str]]:
    """Each plugin, parameter and word that the parameter replaces with a list."""
    for part in parts_of(learner):
        for name, words in getattr(part, "abbreviations", {}).items():
            yield from ((part, name, word) for word in words)


def _spelled_out(inner: Learner, earlier: Settings, key: str, word: str) -> list[Any]:
    """The values that a plugin takes `word` for; or just `word`, if `key` does not reach it."""
    for place, (part, name, own) in enumerate(
        _abbreviations(inner.override({**earlier, key: word}))
    ):
        if own == word and len(values := getattr(part, name)) > 1:
            with suppress(UserError, IndexError):
                narrowed = [*_abbreviations(inner.override({**earlier, key: values[0]}))]
                if getattr(narrowed[place][0], name) == values[:1]:
                    return list(values)
    return [word]


def _described(learner: Learner) -> str:
    recipe = learner.recipe
    return fingerprint(
        recipe.encoders, recipe.classifier, recipe.combiners, recipe.trim_initial_met
    )
