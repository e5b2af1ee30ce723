"""Cross-validation of many SVMs on the same features, sharing distances, kernels and solutions."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Protocol

import attrs
import numpy as np

from protloc import Bools, Context, Features, Floats, Ints, Scores, Training
from protloc_plugins.classifiers.svm.kernel_functions import Kernel, single
from protloc_plugins.classifiers.svm.solver import solve_machines


class _Svm(Protocol):
    @property
    def family(self) -> Hashable: ...
    @property
    def rescales(self) -> bool: ...
    def scaling(self, features: Features) -> tuple[Floats, Floats]: ...
    def sides_and_costs(self, training: Training) -> tuple[Bools, Floats]: ...
    def kernel_for(self, spread: float) -> Kernel: ...


def score_folds(
    svms: Sequence[_Svm],
    features: Features,
    training: Training,
    folds: Sequence[tuple[Ints, Ints]],
    context: Context,
) -> list[Scores]:
    """For each SVM, the out-of-fold scores that fitting it on each fold would give."""
    features = attrs.evolve(features, values=np.ascontiguousarray(features.dense(), np.float64))
    families: dict[object, list[int]] = {}
    for place, svm in enumerate(svms):
        families.setdefault(svm.family, []).append(place)
    found: dict[int, Scores] = {}
    for places in families.values():
        family = _score_family(
            [svms[place] for place in places], features, training, folds, context
        )
        found.update(zip(places, family, strict=True))
    return [found[place] for place in range(len(svms))]


def _score_family(
    svms: Sequence[_Svm],
    features: Features,
    training: Training,
    folds: Sequence[tuple[Ints, Ints]],
    context: Context,
) -> list[Scores]:
    """SVMs with the same scaling and kind of kernel, and so with the same distances."""
    first, values = svms[0], features.values
    kind = first.kernel_for(1)
    # Scaling is learned from a fold's training rows, so only unscaled distances serve all folds.
    whole = None if first.rescales else kind.pairs(values, values)
    means, variances = values.mean(axis=1), values.var(axis=1)

    def run(fold: tuple[Ints, Ints], context: Context) -> list[tuple[Ints, Scores]]:
        trained, rows = fold[0], np.concatenate(fold)
        if whole is None:
            centre, factor = first.scaling(features[trained])
            scaled = (values[rows] - centre) * factor
            pairs, variance = (
                kind.pairs(scaled, scaled[: len(trained)]),
                scaled[: len(trained)].var(),
            )
        else:
            pairs = whole[np.ix_(rows, trained)]
            variance = variances[trained].mean() + means[trained].var()
        spread = values.shape[1] * variance
        found = dict(_score_fold(svms, pairs, spread, training[trained], context))
        return [(fold[1], found[place]) for place in range(len(svms))]

    # A cluster would be sent the whole matrix for each fold.
    by_svm = zip(*context.local.map(run, folds), strict=True)
    return [Scores.gather(parts, len(training)) for parts in by_svm]


def _score_fold(
    svms: Sequence[_Svm], pairs: Floats, spread: float, training: Training, context: Context
) -> Iterator[tuple[int, Scores]]:
    """`pairs` has a column for each training protein; its rows are those, then the tested ones."""
    by_kernel: dict[Kernel, list[int]] = {}
    for place, svm in enumerate(svms):
        by_kernel.setdefault(svm.kernel_for(spread), []).append(place)
    matrix = pairs if len(by_kernel) == 1 else np.empty_like(pairs)
    for kernel, places in by_kernel.items():
        kernel.finish(pairs, out=matrix)
        within, across = single(matrix[: len(training)]), matrix[len(training) :]
        earlier = None
        for place in places:
            sides, costs = svms[place].sides_and_costs(training)
            if earlier is None:
                duals, intercepts = solve_machines(within, sides, costs, context)
            # A solution that no cost bounded, then or now, is still the optimum.
            elif (bound := (np.abs(duals) >= np.minimum(earlier, costs)).any(axis=0)).any():
                solved = solve_machines(within, sides[:, bound], costs[:, bound], context)
                duals[:, bound], intercepts[bound] = solved
            earlier, margins = costs, across @ duals + intercepts
            mirrored = len(intercepts) < len(training.labels.classes)
            yield place, Scores(np.hstack([-margins, margins]) if mirrored else margins)
