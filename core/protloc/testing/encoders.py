"""The contract of encoders, and the promises that they may add to it."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from protloc.contracts.encoders import Encoder, Promises, ResidueEncoder
from protloc.contracts.storage import parts_of
from protloc.data.arrays import Ints
from protloc.data.errors import UserError, some
from protloc.data.features import Features
from protloc.data.notes import select_notes
from protloc.data.proteins import Proteins, ranges
from protloc.io.sequences import read
from protloc.model.model import Model
from protloc.running.context import Context
from protloc.testing.cases import MATES, cases, families, residue_labels, try_sequences
from protloc.testing.rules import (
    TOLERANCE,
    BrokenRuleError,
    check_stored_names,
    differing,
    own_copy,
    reopened,
    reporting,
    require,
    running,
)
from protloc.testing.strategies import as_proteins

_MOST_NAMES = 200_000
_FIXED = "have a fixed width and names"
_Rules = Callable[[Proteins], None]
_REARRANGED: dict[str, Callable[[str], str]] = {
    "shuffling": lambda text: text[1::2] + text[-1 - (len(text) + 1) % 2 :: -2],
    "reversal": lambda text: text[::-1],
    "repetition": lambda text: text * 2,
}


def check_encoder(encoder: Encoder, proteins: Any = None, examples: int = 40) -> None:
    """Raise AssertionError unless the encoder keeps its contract and its `promises()`.

    It is tried on edge cases and on `examples` drawn sequences. One that knows only certain
    proteins is tried on `proteins` instead. One that learns is first fitted on made-up classes.
    A residue encoder keeps the same rules, with a row for each residue.
    """
    with reporting(encoder):
        fitted = _fitted(encoder) if encoder.learns else encoder
        check_stored_names(encoder, fitted)
        given = None if proteins is None else read(proteins)
        mates = as_proteins(MATES) if given is None else given[[0, -1]]
        trial = _Trial(fitted, reopened(fitted), encoder.promises(), mates)
        # Proteins are tried alone first, so that a fault in a mate is not laid on its neighbour.
        for rules in (trial.alone, trial.beside_others):
            if given is None:
                try_sequences(rules, [*cases(examples), *MATES])
            else:
                _try_proteins(rules, given)
        trial.without_proteins()


def _try_proteins(rules: _Rules, proteins: Proteins) -> None:
    for row in np.argsort(proteins.lengths, kind="stable").tolist():
        try:
            rules(proteins[row])
        except BrokenRuleError as broken:
            broken.add_note(f"The shortest protein that shows it: {proteins.ids[row]}")
            raise


def _fitted(encoder: Encoder) -> Encoder:
    training, queries, _ = families(3)
    if encoder.by_residue:
        training = training.with_labels(residue_labels(training.proteins)).by_residue()
        queries = queries.residues()
    with running(encoder, training):
        (fitted, rows), (_, again) = (encoder.fit(training, Context()) for _ in range(2))
    _check_shape(rows, len(training))
    _require_same(rows, again, "be deterministic", "fitted twice", 0)
    names = fitted.encode(queries, Context()).names
    require(list(rows.names) == list(names), "give training rows and queries the same columns")
    return fitted


@attrs.frozen
class _Trial:
    """Every rule, for one protein at a time. `mates` are two others to put beside it."""

    encoder: Encoder
    reopened: Encoder
    promises: Promises
    mates: Proteins

    def encode(self, proteins: Proteins, encoder: Encoder | None = None) -> Features:
        proteins, encoder = own_copy(proteins), encoder or self.encoder
        encode = encoder.encode_residues if isinstance(encoder, ResidueEncoder) else encoder.encode
        with running(self.encoder, proteins):
            features = encode(proteins, Context())
        _check_shape(features, int(self._sizes(proteins).sum()), self.unit)
        return features

    @property
    def unit(self) -> str:
        return "residue" if isinstance(self.encoder, ResidueEncoder) else "protein"

    def _sizes(self, proteins: Proteins) -> Ints:
        """The rows of each protein."""
        return proteins.lengths if self.unit == "residue" else np.ones(len(proteins), np.int64)

    def _part(self, features: Features, proteins: Proteins, chosen: Ints) -> Features:
        """What `features` says of the `chosen` ones of `proteins`."""
        sizes = self._sizes(proteins)
        rows = ranges((np.cumsum(sizes) - sizes)[chosen], sizes[chosen])
        notes = select_notes(features.notes, chosen, len(proteins))
        return Features(features.values[rows], features.names, notes)

    def alone(self, protein: Proteins) -> None:
        features = self.encode(protein)
        _require_same(features, self.encode(protein), "be deterministic", "encoded twice", 0)
        again = self.encode(protein, self.reopened)
        _require_same(features, again, "survive a model file", "once saved and opened")
        self._check_promises(protein, features)

    def beside_others(self, protein: Proteins) -> None:
        batch = Proteins.concatenate([self.mates[0], protein, self.mates[1]])
        together, order = self.encode(batch), np.array([1, 2, 0])
        rule = "not depend on the order of proteins"
        # A trained model's scores are promised to 0.001 only.
        limit = 1e-3 if any(isinstance(one, Model) for one in parts_of(self.encoder)) else TOLERANCE
        moved, middle = (self._part(together, batch, rows) for rows in (order, order[:1]))
        _require_same(moved, self.encode(batch[order]), rule, "in another order", limit)
        _require_same(
            self.encode(protein), middle, "not depend on the batch", "beside others", limit
        )
        # A UserError gets this far only from one that reads outside files, which may lack segments.
        with suppress(UserError):
            cut = self.encode(batch.segment(1, batch.lengths - 1))
            require(_names(cut) == _names(together), f"{_FIXED}, also on segments")

    def without_proteins(self) -> None:
        """Commands learn the columns from a batch of no proteins."""
        names = _names(self.encode(self.mates))
        require(all(isinstance(name, str) and name for name in names), "name each column with text")
        twice = [name for name, count in Counter(names).items() if count > 1]
        require(not twice, "have unique names", f"it repeats {some(twice)}")
        try:
            require(names == _names(self.encode(self.mates[:0])), _FIXED)
        except BrokenRuleError as broken:
            broken.add_note("A batch of no proteins shows it.")
            raise

    def _check_promises(self, protein: Proteins, alone: Features) -> None:
        values = alone.values.data if alone.sparse else alone.values.ravel()
        if self.promises.sums_to_one and values.any():
            totals = alone.values.sum(axis=1)[abs(alone.values).sum(axis=1) > 0]
            total = totals[np.abs(totals - 1).argmax()]
            kept = abs(total - 1) <= TOLERANCE * max(np.abs(values).max(), 1)
            require(kept, "sum to one, as it promises", f"the sum is {total:.6g}")
        if self.promises.bounds:
            low, high = self.promises.bounds
            outside = values[differing(values.clip(low, high), values)].tolist()
            rule = f"stay between {low:g} and {high:g}, as it promises"
            require(not outside, rule, f"it gave {outside[0]:.6g}" if outside else "")
        for change in self.promises.unchanged_by:
            text = _REARRANGED[change](protein.sequences()[0])
            other = self.encode(attrs.evolve(as_proteins([text]), ids=protein.ids))
            rule = f"be unchanged by {change}, as it promises"
            _require_same(alone, attrs.evolve(other, notes=alone.notes), rule, f"for {text:.60}")


def _names(features: Features) -> list[Any]:
    names = features.names
    return list(names) if len(names) <= _MOST_NAMES else [str(len(names)), *names[:1000]]


def _check_shape(features: Features, count: int, unit: str = "protein") -> None:
    require(isinstance(features, Features), "return Features", f"got a {type(features).__name__}")
    numeric = getattr(features.values, "dtype", np.dtype(object)).kind in "biuf"
    require(numeric, "hold its values in an array of numbers")
    shape, wanted = features.values.shape, (count, len(features.names))
    rule = f"give a row for each {unit} and a name for each column"
    require(shape == wanted, rule, f"the shape is {shape} rather than {wanted}")
    values = features.values
    cells = values.data if features.sparse else values.ravel()
    for cell in np.flatnonzero(~np.isfinite(cells))[:1]:
        name = features.names[values.indices[cell] if features.sparse else cell % shape[1]]
        raise BrokenRuleError("give finite values", f"'{name}' is {cells[cell]}")


def _require_same(
    left: Features, right: Features, rule: str, how: str, tolerance: float = TOLERANCE
) -> None:
    same_names = left.names is right.names or _names(left) == _names(right)
    require(same_names, _FIXED, f"they differ {how}")
    if left.sparse:
        rows, columns = (abs(left.values - right.values) > tolerance).nonzero()
    else:
        rows, columns = differing(left.values, right.dense(), tolerance).nonzero()
    for row, column in zip(rows[:1], columns, strict=False):
        values = left.values[row, column], right.values[row, column]
        detail = f"'{left.names[column]}' goes from {values[0]:.9g} to {values[1]:.9g} {how}"
        raise BrokenRuleError(rule, detail)
    require(dict(left.notes) == dict(right.notes), rule, f"its notes differ {how}")
