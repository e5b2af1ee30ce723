"""A run of records from one file, as proteins with their traits and notes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from protloc.data import limits
from protloc.data.columns import Column, empty_column, objects
from protloc.data.errors import UserError, some
from protloc.data.proteins import ALPHABET, Proteins
from protloc.io.sequences.headers import NOTES, Missing, missing_ends
from protloc.io.sequences.residues import Packed
from protloc.io.tables import Table


class NoProteins(UserError):
    """A file is of another kind, or has no good record."""


@attrs.frozen
class Records:
    """Proteins, with the label lines or table rows that they came with."""

    name: str
    proteins: Proteins
    faults: Mapping[int, str]
    """The notes of the rows that break the rule."""
    named: bool
    """Whether the ids were given."""
    label_lines: Sequence[str] = ()
    table: Table | None = None

    @classmethod
    def of(
        cls,
        name: str,
        packed: Packed,
        ids: Sequence[str] | None,
        line_of: Callable[[int, int], int] | None = None,
        descriptions: Sequence[str] = (),
        missing: Mapping[int, Missing] | None = None,
        **origin: Any,
    ) -> Self:
        """`line_of(row, line)` is where a record's line stands in the file.

        Which ends are `missing` is read from the descriptions, unless it is given.
        """
        proteins = Proteins.from_spans(packed.codes, packed.starts, packed.ends, ids)
        if (too_long := proteins.lengths > limits.PROTEIN_LENGTH).any():
            raise UserError(
                f"{name}: {some(proteins.ids[too_long].tolist())} is past the limit of "
                f"{limits.PROTEIN_LENGTH:,} residues. Check for missing '>' headers."
            )
        faults = {
            row: f"line {line_of(row, line)}: {cause}" if line_of else cause
            for row, (line, cause) in sorted(packed.faults.items())
        }
        notes, traits = dict(packed.remarks), {}
        if any(descriptions):
            traits["description"] = objects(descriptions)
        if missing := missing_ends(descriptions) if missing is None else missing:
            traits |= _mark_partial(proteins, missing, notes)
        for trait, cells in {"note": notes | faults, "rare": packed.rare}.items():
            if cells:
                traits[trait] = empty_column("O", len(proteins))
                traits[trait][list(cells)] = list(cells.values())
        return cls(name, proteins.with_traits(**traits), faults, ids is not None, **origin)

    def unusable(self) -> list[int]:
        """The rows that were emptied, for the cause that their note gives."""
        if "note" not in self.proteins.traits:
            return []
        noted = self.proteins.trait("note").astype(bool)
        return list(np.flatnonzero(noted & (self.proteins.lengths == 0)))


def _mark_partial(
    proteins: Proteins, missing: Mapping[int, Missing], notes: dict[int, str]
) -> dict[str, Column]:
    """The traits of partial proteins, whose remarks are added to `notes`."""
    flags, lengths = np.zeros((len(proteins), 2), dtype=bool), proteins.lengths
    for row, ends in missing.items():
        if lengths[row]:
            # Only where the file does not say which end it is does a first M decide.
            has_met = proteins.codes[proteins.starts[row]] == ALPHABET.index("M")
            flags[row] = ends or (not has_met, has_met)
            notes[row] = "; ".join(filter(None, [NOTES[ends], notes.get(row)]))
    return {"missing_start": flags[:, 0].copy(), "missing_end": flags[:, 1].copy()}
