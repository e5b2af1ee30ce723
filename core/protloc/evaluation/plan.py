"""Which proteins are tested, and on which others each test's predictor is trained."""

from typing import Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Ints
from protloc.data.errors import UserError, counted, some
from protloc.data.labels import Labels
from protloc.data.training import Training, assign_folds
from protloc.evaluation.exposure import Exposure
from protloc.io.labelled import Labelled
from protloc.learning.recipe import Recipe
from protloc.model.fitting import training_of
from protloc.running.context import Context


@attrs.frozen(eq=False)
class Plan:
    """Each of the `tested` proteins has a fold. The others train, unless `trained` is given."""

    data: Labelled
    tested: Training
    folds: Ints
    description: str
    identity: float
    held_out: Bools | None = None
    """The rows of `data` that are tested, if not all are."""
    test_words: str = ""
    trained: Training | None = None
    exposure: Exposure | None = None
    at_random: bool = False

    @property
    def description_for_model(self) -> str:
        return "a trained model, tested as it is" + (self.test_words and f" on {self.test_words}")

    def training_for(self, fold: int) -> Training:
        return self.tested[self.folds != fold] if self.trained is None else self.trained

    def with_data(self, data: Labelled, recipe: Recipe | None = None) -> Self:
        """The same proteins and folds, with other labels or with a recipe's traits and weights."""
        whole = Training.of(data.proteins, data.labels, None, None, data.outputs)
        if recipe is not None:
            whole = training_of(recipe, data, data.proteins.identical)
            # On every row, so that a protein's features are shared by the folds.
            whole = attrs.evolve(whole, proteins=whole.proteins.with_traits(held_out=True))

        def side(old: Training, new: Training) -> Training:
            names = "proteins", "labels", "weights", "outputs"
            return attrs.evolve(old, **{name: getattr(new, name) for name in names})

        if self.held_out is None:
            return attrs.evolve(self, data=data, tested=side(self.tested, whole))
        tested = side(self.tested, whole[self.held_out])
        trained = None if self.trained is None else side(self.trained, whole[~self.held_out])
        return attrs.evolve(self, data=data, tested=tested, trained=trained)


def stratified_folds(labels: Labels, groups: Ints, count: int, context: Context) -> Ints:
    """Folds numbered from 1, naming the classes that cannot be in all of them."""
    if (distinct := len(np.unique(groups))) < count:
        raise UserError(
            f"{counted(len(groups), 'protein')} in {counted(distinct, 'similarity group')} cannot "
            f"fill {count} folds. Ask for fewer --folds, or a higher --identity."
        )
    scarce = [
        f"{name} ({counted(int(members.sum()), 'protein')} in {counted(spread, 'group')})"
        for name, members in zip(labels.classes, labels.matrix.T, strict=True)
        if (spread := len(np.unique(groups[members]))) < count
    ]
    if scarce:
        context.warn(f"Too small to be in all {count} folds, but kept: {some(scarce, 20)}.")
    return assign_folds(labels.matrix, groups, count, context.random("folds")) + 1
