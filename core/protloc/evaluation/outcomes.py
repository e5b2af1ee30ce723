"""What was true and what was called, tallied so that any weighting of the proteins is quick.

A subset weighs its proteins by 0 or 1, and a bootstrap by how often it drew each.
"""

from itertools import pairwise
from typing import Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats, Ints
from protloc.data.labels import Labels
from protloc.data.predictions import Predictions, class_column
from protloc.data.spans import Span, Spans
from protloc.data.training import Training
from protloc.evaluation.metrics import confusion, measure
from protloc.evaluation.segments import LEVELS, Tolerance, count_spans, rates


@attrs.frozen(eq=False)
class ProteinOutcomes:
    """The few distinct pairs of a label and a call, and the `kind` of each protein."""

    truth: Labels
    called: Bools
    kinds: Ints
    first_is_true: Bools

    @classmethod
    def of(cls, truth: Labels, found: Predictions) -> Self:
        both = np.packbits(np.hstack([truth.matrix, found.called]), axis=1)
        _, firsts, kinds = np.unique(both, axis=0, return_index=True, return_inverse=True)
        first_is_true = (likeliest(found) & truth.matrix).sum(axis=1) > 0
        return cls(truth[firsts], found.called[firsts], kinds.ravel(), first_is_true)

    def measure(self, weights: Floats) -> dict[str, Any]:
        figures = measure(self.truth, self.called, self._by_kind(weights))
        if self.truth.multilabel:
            figures["first_call_accuracy"] = float(weights @ self.first_is_true / weights.sum())
        return figures

    def calls(self, weights: Floats) -> Floats:
        """How often each class was called."""
        return self._by_kind(weights) @ self.called

    def confusion(self, weights: Floats) -> dict[str, dict[str, int]]:
        return confusion(self.truth, self.called, self._by_kind(weights))

    def _by_kind(self, weights: Floats) -> Floats:
        return np.bincount(self.kinds, weights).astype(np.float64)


@attrs.frozen(eq=False)
class ResidueOutcomes:
    """The pairs of a residue's label and call, each protein's count of them, and of its spans."""

    truth: Labels
    called: Bools
    pairs: Floats
    spans: Floats
    """As `count_spans` gives them."""
    pooled: list[int]
    """The classes whose segments and sites make the overall figures."""
    listed: list[int]
    """Those, and any other of which the decoder gave a span."""

    @classmethod
    def of(
        cls, tested: Training, found: Predictions, tolerance: Tolerance, positive: str | None
    ) -> Self:
        classes, width = tested.labels.classes, len(tested.labels.classes)
        true, said = true_residues(tested), called_residues(found, tested.proteins.lengths)
        cells = [
            (one * (width + 1) + other)[one >= 0] for one, other in zip(true, said, strict=True)
        ]
        pairs = np.array([np.bincount(one, minlength=width * (width + 1)) for one in cells], float)
        truth, called = np.divmod(np.arange(pairs.shape[1]), width + 1)
        assert found.own_spans is not None
        wanted, known = [runs(one, classes) for one in true], [one >= 0 for one in true]
        if positive is None:  # the commonest class is what lies between the segments
            background = np.bincount(truth, pairs.sum(axis=0)).argmax()
            pooled = [column for column in range(width) if column != background]
        else:
            pooled = [class_column(classes, positive, "to call positive")]
        return cls(
            Labels.from_codes(classes, truth),
            Labels.from_codes(classes, called).matrix,
            pairs,
            count_spans(classes, wanted, found.own_spans.tolist(), known, tolerance),
            pooled,
            sorted({*pooled, *np.flatnonzero(found.called.any(axis=0)).tolist()}),
        )

    def measure(self, weights: Floats) -> dict[str, Any]:
        by_residue = measure(self.truth, self.called, weights @ self.pairs)
        figures = {"n": round(weights.sum()), "residues": by_residue.pop("n"), **by_residue}
        totals = np.tensordot(weights, self.spans, 1)
        for level, counts in zip(
            ("segment", "site"), totals[self.pooled].sum(axis=0), strict=False
        ):
            pooled = rates(*counts)
            figures |= {f"{level}_{rate}": pooled[rate] for rate in ("recall", "precision", "f1")}
        for place, level in enumerate(LEVELS):
            figures[level] = {self.truth.classes[c]: rates(*totals[c, place]) for c in self.listed}
        return figures

    def calls(self, weights: Floats) -> Floats:
        """How many residues were called each class."""
        return weights @ self.pairs @ self.called

    def confusion(self, weights: Floats) -> dict[str, dict[str, int]]:
        return confusion(self.truth, self.called, weights @ self.pairs)


def likeliest(found: Predictions) -> Bools:
    """The calls, with only the likeliest class of each protein."""
    best = np.where(found.called, found.scores, -np.inf).argmax(axis=1)
    first: Bools = found.called & (np.arange(len(found.classes)) == best[:, None])
    return first


def true_residues(tested: Training) -> list[Ints]:
    """For each protein, the class of each residue, or -1."""
    residues, proteins = tested.labels.residues, tested.proteins
    assert residues is not None
    spans = zip(proteins.starts.tolist(), proteins.ends.tolist(), strict=True)
    return [residues[start:end].astype(np.int64) for start, end in spans]


def called_residues(found: Predictions, lengths: Ints) -> list[Ints]:
    """For each protein, the class of each residue; one past the last class where it has none.

    A grammar may give no spans of a class, such as the loops between helices. A residue outside
    all spans then gets the likeliest of those classes.
    """
    assert found.own_spans is not None
    width, silent = len(found.classes), np.flatnonzero(~found.called.any(axis=0))
    calls: list[Ints] = []
    for row, (spans, length) in enumerate(zip(found.own_spans, lengths.tolist(), strict=True)):
        codes = np.full(length, width)
        if found.residues is not None and len(found.residues[row]) == length:
            between = silent[silent < found.residues[row].shape[1]]
            if len(between):
                codes = between[found.residues[row][:, between].argmax(axis=1)]
        for span in spans:
            codes[span.start - 1 : span.end] = found.classes.index(span.name)
        calls.append(codes)
    return calls


def runs(codes: Ints, classes: tuple[str, ...]) -> Spans:
    """Each run of residues of one class."""
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    spans = pairwise(edges)
    return tuple(Span(classes[codes[a]], a + 1, b) for a, b in spans if a < b and codes[a] >= 0)
