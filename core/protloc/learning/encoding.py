"""Running encoders: checked, labelled by block, and shared within a call."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import attrs
import numpy as np

from protloc.contracts.encoders import Encoder
from protloc.contracts.registry import REGISTRY
from protloc.data.arrays import Ints
from protloc.data.errors import UserError, some
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.data.training import Training
from protloc.running.context import Context
from protloc.running.fingerprints import fingerprint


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


@attrs.frozen(eq=False, slots=False)
class _Encoded:
    """The rows that one encoder has made so far of the proteins in one array of codes."""

    parts: tuple[Proteins, ...]  # which hold the codes, so that their id in the key is not reused
    features: Features

    @property
    def nbytes(self) -> int:
        return self.features.nbytes + 200 * len(self.features)

    @cached_property
    def _row_of(self) -> dict[Any, int]:
        keys = chain.from_iterable(map(_row_keys, self.parts))
        return {key: row for row, key in enumerate(keys)}

    def rows(self, keys: list[Any]) -> Ints:
        """The row of each key, or -1."""
        return np.fromiter(map(self._row_of.get, keys, repeat(-1)), np.int64, len(keys))


def _row_keys(proteins: Proteins) -> list[Any]:
    """What tells apart whole proteins in one array of codes: their spans and their traits."""
    columns = [(proteins.starts << 24 | proteins.lengths).tolist()]
    for name in sorted(proteins.traits):
        cells = proteins.traits[name].tolist()
        plain = set(map(type, cells)) <= {str, bool, int}
        columns.append(cells if plain else list(map(fingerprint, cells)))
    return list(zip(*columns, strict=True))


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
    rows = None

    def extend(known: _Encoded | None) -> _Encoded:
        nonlocal rows
        if known is None:
            return _Encoded((proteins,), encode(proteins))
        rows = known.rows(_row_keys(proteins))
        if not (new := rows < 0).any():
            return known
        rows[new] = len(known.features) + np.arange(new.sum())
        features = Features.stack([known.features, encode(added := proteins[new])])
        return _Encoded((*known.parts, added), features)

    # The encoder is kept beside its fingerprint, so that its id is not reused.
    _, name = context.cache.get(("encoder", id(encoder)), lambda: (encoder, fingerprint(encoder)))
    key = type(encoder), name, id(proteins.codes), frozenset(proteins.traits)
    known = context.encodings.update(key, extend)
    return known.features if rows is None else known.features[rows]
