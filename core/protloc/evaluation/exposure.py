"""Which test proteins a predictor has met already, themselves or through a close relative."""

from typing import Any, Self

import attrs
import numpy as np

from protloc.contracts.storage import parts_of
from protloc.data.arrays import Bools, Ints, Rows
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.data.training import Training
from protloc.learning.grouping import have_relatives
from protloc.learning.sketches import resemble
from protloc.running.context import Context

_NO_SKETCH = "a model from an older protloc cannot rule out relatives of its training proteins"


@attrs.frozen(eq=False)
class Exposure:
    """The test proteins that are `identical` to one that was learned from, or `related` to one.

    The related include the identical. `doubts` name what could not be checked.
    """

    identical: Bools
    related: Bools
    doubts: tuple[str, ...] = ()
    sketched: bool = False
    """Whether some relatives could be sought only in a model's sketch, which misses far ones."""

    @classmethod
    def to_training(
        cls, tested: Proteins, trained: Proteins, identity: float, context: Context
    ) -> Self:
        identical = np.isin(tested.hashes(), trained.hashes())
        related = identical.copy()
        if len(trained) and not identical.all():
            related[~identical] = have_relatives(tested[~identical], trained, identity, context)
        return cls(identical, related)

    @classmethod
    def across_folds(cls, tested: Training, folds: Ints, identity: float, context: Context) -> Self:
        """Only a similarity group that lies in several folds needs a closer look."""
        proteins = tested.proteins
        identical, split = (_spread(key, folds) for key in (proteins.hashes(), tested.groups))
        related = identical.copy()
        for fold in np.unique(folds[split & ~identical]):
            asked, others = split & ~identical & (folds == fold), split & (folds != fold)
            related[asked] = have_relatives(proteins[asked], proteins[others], identity, context)
        return cls(identical, related)

    @classmethod
    def to_models(
        cls, subject: Any, tested: Proteins, given: Proteins, identity: float, context: Context
    ) -> Self | None:
        """To the training proteins of every model in `subject`, if it holds any.

        Those that are among the `given` proteins are aligned. For the rest there is the sketch.
        """
        models = [part for part in parts_of(subject) if hasattr(part, "seen")]
        if not models:
            return None
        hashes, seen = given.hashes(), np.concatenate([model.seen for model in models])
        found = cls.to_training(tested, given[np.isin(hashes, seen)], identity, context)
        partly = [model for model in models if not np.isin(model.seen, hashes).all()]
        sketches = [model.sketch for model in partly if model.sketch is not None]
        if sketches and (rest := ~found.related).any():
            found.related[rest] = resemble(tested[rest], np.concatenate(sketches))
            found = attrs.evolve(found, sketched=True)
        if len(sketches) < len(partly) and not found.related.all():
            return attrs.evolve(found, doubts=(_NO_SKETCH,))
        return found

    @classmethod
    def to_reference(cls, found: Predictions, identity: float) -> Self | None:
        """Where the call itself rests on a close annotated relative."""
        if "relative_identity" not in found.extras:
            return None
        return cls(np.zeros(len(found), dtype=bool), found.extras["relative_identity"] >= identity)

    @classmethod
    def join(cls, *parts: Self | None) -> Self | None:
        given = [part for part in parts if part is not None]
        if not given:
            return None
        return cls(
            np.logical_or.reduce([part.identical for part in given]),
            np.logical_or.reduce([part.related for part in given]),
            tuple(doubt for part in given for doubt in part.doubts),
            any(part.sketched for part in given),
        )

    def __getitem__(self, rows: Rows) -> Self:
        return attrs.evolve(self, identical=self.identical[rows], related=self.related[rows])

    @property
    def optimistic(self) -> bool:
        return bool(self.doubts or self.related.any())

    def remark(self) -> str:
        """Words to add to the protocol."""
        limit = "; a sketch of the training proteins misses many relatives below 50% identity"
        return (
            f" (optimistic: {self._reasons()})" if self.optimistic else ""
        ) + limit * self.sketched

    def warning(self, name: str) -> str:
        fair = "" if self.doubts or self.related.all() else " See those for 'without_relative'."
        return f"The figures of {name} are optimistic: {self._reasons()}.{fair}"

    def _reasons(self) -> str:
        identical, related = int(self.identical.sum()), int(self.related.sum())
        among, reasons = f"of the {len(self.related):,} test proteins", []
        if identical:
            reasons.append(f"{identical:,} {among} are also in training")
        if related > identical:
            count = f"{related - identical:,} more" if identical else f"{related:,} {among}"
            reasons.append(f"{count} have a close relative among the proteins it learned from")
        return "; ".join([*reasons, *self.doubts])


def _spread(keys: Any, folds: Ints) -> Bools:
    """Which proteins share their key with one in another fold."""
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return np.isin(kinds, kinds[folds != folds[firsts[kinds]]])
