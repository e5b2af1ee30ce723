"""From a row for each residue to a row for the protein."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from protloc import (
    Context,
    Encoder,
    Features,
    Floats,
    Proteins,
    Training,
    UserError,
    fit_encoders,
    param,
    run_encoders,
)
from protloc.toolbox import Cache, check_feature_size
from protloc_plugins.encoders.column_lists import check_distinct

_POOLS: dict[str, Callable[..., Floats]] = {"mean": np.mean, "max": np.max, "spread": np.std}
_RESIDUES_AT_ONCE = 2**17


@attrs.frozen
class Pooling(Encoder):
    """An encoder that sums up rows of residues: over the protein, and over its ends."""

    pools: tuple[Literal["mean", "max", "spread"], ...] = param(
        ("mean", "max"), "Over all residues. spread is the standard deviation."
    )
    first: tuple[int, ...] = param((20, 60), "Means of this many first residues.", at_least=1)
    last: tuple[int, ...] = param((10,), "Means of this many last residues.", at_least=1)

    def __attrs_post_init__(self) -> None:
        if not self.pool_names():
            raise UserError("'pools', 'first' and 'last' are all empty. Fill one of them.")
        check_distinct(pools=self.pool_names())

    def pool_names(self) -> list[str]:
        return [*self.pools, *(f"n{n}" for n in self.first), *(f"c{n}" for n in self.last)]

    def pool(self, rows: Floats) -> Floats:
        """One row a pool, from one row for each of at least one residue."""
        ends = [*(rows[:n] for n in self.first), *(rows[-n:] for n in self.last)]
        whole = [_POOLS[pool](rows, axis=0) for pool in self.pools]
        return np.array([*whole, *(end.mean(axis=0) for end in ends)])

    def zeros(self, count: int, width: int) -> Floats:
        """Room for `count` proteins: shape (proteins, pools, width)."""
        check_feature_size(count, len(self.pool_names()) * width)
        return np.zeros((count, len(self.pool_names()), width), dtype=np.float32)

    def named(self, values: Floats, columns: Sequence[object], source: str) -> Features:
        """The features, with a block for each pool."""
        names = [f"{pool}.{column}" for pool in self.pool_names() for column in columns]
        ends = [*(f"first {n}" for n in self.first), *(f"last {n}" for n in self.last)]
        blocks = tuple((f"{source}, {word}", len(columns)) for word in (*self.pools, *ends))
        return Features(values.reshape(len(values), len(names)), names, blocks=blocks)


@attrs.frozen
class Pool(Pooling):
    """Turns encoders of residues, such as `window` or `esm2-states`, into a protein's features.

    One block of their width for each pool: mean.NAME and so on, then n20.NAME for the mean of the
    first 20 residues and c10.NAME for the last 10. An empty protein has zeros.
    """

    encoders: tuple[Encoder, ...] = param(
        doc="Encoders of residues: names, or tables with `use` and parameters."
    )

    example: ClassVar[dict[str, Any]] = {"encoders": [{"use": "window", "width": 3}]}

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.encoders or any(encoder.by_residue is False for encoder in self.encoders):
            raise UserError("'encoders' must hold encoders of residues alone, such as window.")

    @property
    def learns(self) -> bool:
        return any(encoder.learns for encoder in self.encoders)

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        proteins = training.proteins
        owners = np.repeat(np.arange(len(proteins)), proteins.lengths)
        residues = attrs.evolve(training[owners], proteins=proteins.residues())
        encoders, rows = fit_encoders(self.encoders, residues, context)
        return attrs.evolve(self, encoders=encoders), self._pooled(proteins, rows)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        forgetful = attrs.evolve(context, encodings=Cache(0))  # only the pools are worth keeping
        batches = np.cumsum(proteins.lengths) // _RESIDUES_AT_ONCE
        parts = []
        for rows in np.split(np.arange(len(proteins)), np.flatnonzero(np.diff(batches)) + 1):
            batch = proteins[rows]
            parts.append(
                self._pooled(batch, run_encoders(self.encoders, batch.residues(), forgetful))
            )
            check_feature_size(len(proteins), len(parts[0].names))
        return Features.stack(parts)

    def _pooled(self, proteins: Proteins, rows: Features) -> Features:
        values, ends = self.zeros(len(proteins), len(rows.names)), np.cumsum(proteins.lengths)
        for number, (start, end) in enumerate(zip(ends - proteins.lengths, ends, strict=True)):
            if end > start:
                own = rows.values[start:end]
                values[number] = self.pool(own.toarray() if rows.sparse else own)
        notes = {int(ends.searchsorted(row, "right")): note for row, note in rows.notes.items()}
        source = "+".join(name for name, _ in rows.blocks)
        return attrs.evolve(self.named(values, rows.names, source), notes=notes)
