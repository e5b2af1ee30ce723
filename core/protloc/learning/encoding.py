"""Running encoders: checked, labelled by block, and shared within a call."""

from collections.abc import Sequence

import attrs
import numpy as np

from protloc.contracts.learners import Encoder
from protloc.contracts.registry import REGISTRY
from protloc.data.arrays import Codes, Ints
from protloc.data.errors import UserError, some
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.data.training import Training
from protloc.running.context import Context


def run_encoders(encoders: Sequence[Encoder], proteins: Proteins, context: Context) -> Features:
    """The features of all `encoders`, side by side."""
    return _joined([_shared(encoder, proteins, context) for encoder in encoders], proteins)


def fit_encoders(
    encoders: Sequence[Encoder], training: Training, context: Context
) -> tuple[tuple[Encoder, ...], Features]:
    """The encoders for queries, and the features of the training proteins."""
    fitted, parts = [], []
    for encoder in encoders:
        if encoder.learns:
            for_queries, features = encoder.fit(training, context)
            features = _checked(encoder, features, training.proteins)
        else:
            for_queries, features = encoder, _shared(encoder, training.proteins, context)
        fitted.append(for_queries)
        parts.append(features)
    return tuple(fitted), _joined(parts, training.proteins)


def _joined(parts: Sequence[Features], proteins: Proteins) -> Features:
    return attrs.evolve(Features.join(parts, len(proteins)), proteins=proteins)


def _checked(encoder: Encoder, features: Features, proteins: Proteins) -> Features:
    name = REGISTRY.name_of(encoder)
    expected = len(proteins), len(features.names)
    if features.values.shape != expected:
        raise UserError(
            f"Encoder '{name}' gave values of shape {features.values.shape} for {expected[0]} "
            f"proteins and {expected[1]} names. Run: protloc check {name}"
        )
    if not np.isfinite(features.values.sum()):
        ids = proteins.ids[~np.isfinite(features.values.sum(axis=1))].tolist()
        raise UserError(
            f"Encoder '{name}' gave a value that is not finite for {some(ids)}. "
            f"Run: protloc check {name}"
        )
    return attrs.evolve(features, blocks=features.blocks or ((name, expected[1]),), proteins=None)


@attrs.frozen(eq=False)
class _Encoded:
    """The rows that one encoder has made so far of the proteins in one array of codes."""

    codes: Codes  # held so that its id, which is in the key, is not reused
    spans: Ints
    order: Ints
    features: Features

    @property
    def nbytes(self) -> int:
        return self.features.nbytes + 2 * self.spans.nbytes

    def rows(self, spans: Ints) -> Ints:
        """The row of each span, or -1."""
        places = np.searchsorted(self.spans, spans, sorter=self.order)
        rows = self.order[np.minimum(places, len(self.order) - 1)]
        return np.where(self.spans[rows] == spans, rows, -1)


def _shared(encoder: Encoder, proteins: Proteins, context: Context) -> Features:
    """Encode only the proteins that this call has not yet encoded."""

    def encode(proteins: Proteins) -> Features:
        return _checked(encoder, encoder.encode(proteins, context), proteins)

    if not encoder.worth_keeping or REGISTRY.is_fitted(encoder):
        return encode(proteins)
    # A span does not identify an empty protein, nor the parent of a segment.
    lengths = proteins.lengths
    whole = np.array_equal(lengths, proteins.parent_ends - proteins.parent_starts)
    if not (len(proteins) and whole and lengths.all()):
        return encode(proteins)
    spans = proteins.starts << 24 | lengths

    def extend(known: _Encoded | None) -> _Encoded:
        if known is None:
            return _Encoded(proteins.codes, spans, np.argsort(spans), encode(proteins))
        new = known.rows(spans) < 0
        if not new.any():
            return known
        features = Features.stack([known.features, encode(proteins[new])])
        both = np.concatenate([known.spans, spans[new]])
        return _Encoded(proteins.codes, both, np.argsort(both), features)

    known = context.encodings.update((type(encoder), repr(encoder), id(proteins.codes)), extend)
    return known.features if known.spans is spans else known.features[known.rows(spans)]
