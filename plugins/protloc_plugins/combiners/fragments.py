"""Training on incomplete proteins too, as gene finders and assemblies give them."""

from typing import ClassVar

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Bools,
    Combiner,
    Context,
    Fitted,
    Ints,
    Labels,
    Learner,
    Proteins,
    Training,
    param,
)

_LEAST_LOSS = 10


@attrs.frozen
class Fragments(Combiner):
    """Adds fragments of the training proteins, under the labels of the whole ones.

    Databases hold whole proteins, and their short entries are mostly secreted peptides. A learner
    that has seen nothing else is sure and wrong about fragments. Each parameter but the lengths is
    the number of rows added, as a share of the proteins. A lost start or end sets the trait
    `missing_start` or `missing_end`. Only half of the pieces have them, as headers often do not.
    """

    by_residue: ClassVar[bool | None] = False

    lost_start: float = param(0.08, "Proteins without their start.", at_least=0, at_most=10)
    lost_end: float = param(0.04, "Proteins without their end.", at_least=0, at_most=10)
    pieces: float = param(0.16, "Short pieces from within proteins.", at_least=0, at_most=10)
    noise: float = param(
        0.05, "Random peptides, whose labels teach that they tell nothing.", at_least=0, at_most=10
    )
    shortest: int = param(15, "The least length of a fragment.", at_least=1)
    longest_piece: int = param(200, "The greatest length of a piece or peptide.", at_least=1)

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        return inner.fit(
            Training.concatenate([training, *self.made_of(training, context)]), context
        )

    def made_of(self, training: Training, context: Context) -> list[Training]:
        """The rows to add, in the groups of the proteins that they were cut from."""
        random = context.random("fragments")
        usable = np.flatnonzero(training.proteins.lengths >= self.shortest + 2 * _LEAST_LOSS)

        def draw(share: float) -> tuple[Training, Ints]:
            some = training[np.resize(random.permutation(usable), round(share * len(usable)))]
            return some, some.proteins.lengths

        def between(least: int, most: Ints) -> Ints:
            """Each doubling is as likely as the next."""
            return np.rint(least * (most / least) ** random.random(len(most))).astype(np.int64)

        def piece(share: float) -> Training:
            some, lengths = draw(share)
            sizes = between(
                self.shortest, np.minimum(lengths - 2 * _LEAST_LOSS, self.longest_piece)
            )
            starts = random.integers(_LEAST_LOSS, lengths - _LEAST_LOSS - sizes + 1)
            marked = random.random(len(some)) < 0.5
            return _cut(some, starts, starts + sizes, marked, marked)

        some, lengths = draw(self.lost_start)
        headless = _cut(some, between(_LEAST_LOSS, lengths - self.shortest), lengths, True, False)
        some, lengths = draw(self.lost_end)
        tailless = _cut(
            some, 0, lengths - between(_LEAST_LOSS, lengths - self.shortest), False, True
        )
        return [headless, tailless, piece(self.pieces), _scrambled(piece(self.noise), random)]


def _cut(
    rows: Training, start: Ints | int, stop: Ints, no_start: Bools | bool, no_end: Bools | bool
) -> Training:
    cut = rows.proteins.segment(start, stop)
    cut = attrs.evolve(cut, parent_starts=cut.starts, parent_ends=cut.ends).with_traits(
        missing_start=cut.trait("missing_start") | no_start,
        missing_end=cut.trait("missing_end") | no_end,
        rare="",
    )
    return attrs.evolve(rows, proteins=cut)


def _scrambled(rows: Training, random: np.random.Generator) -> Training:
    """Random residues in place of the rows' own: half as frequent as in proteins, half evenly."""
    lengths = rows.proteins.lengths
    natural = random.permutation(
        np.frombuffer(bytearray().join(rows.proteins.as_bytes()), np.uint8)
    )
    even = np.repeat(random.random(len(rows)) < 0.5, lengths)
    codes = np.where(even, random.integers(UNKNOWN, size=len(natural), dtype=np.uint8), natural)
    proteins = Proteins.from_lengths(codes, lengths, rows.proteins.ids.tolist())

    def by_protein_only(labels: Labels) -> Labels:
        unknown = None if labels.residues is None else np.full(len(codes), -1, dtype=np.int8)
        return attrs.evolve(labels, residues=unknown)

    return attrs.evolve(
        rows,
        proteins=attrs.evolve(proteins, traits=rows.proteins.traits),
        labels=by_protein_only(rows.labels),
        outputs={name: by_protein_only(labels) for name, labels in rows.outputs.items()},
    )
