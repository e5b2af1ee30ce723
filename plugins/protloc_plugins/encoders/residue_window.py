"""The neighbours of each residue."""

from collections.abc import Sequence
from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from protloc import UNKNOWN, Context, Features, Proteins, ResidueEncoder, UserError, param
from protloc.toolbox import check_feature_size
from protloc_plugins.constants import TableEncoder
from protloc_plugins.indices import INDICES_DOC, NORMALISE_DOC, IndexEncoder, Normalise
from protloc_plugins.kernels.alphabets import ALPHABET_DOC, Alphabet, AlphabetChoice


@attrs.frozen
class ResidueWindow(IndexEncoder, TableEncoder, ResidueEncoder):
    """The residues in a window around each residue: which they are, or their indices.

    20 features a place, or one for each group of a reduced alphabet: -2.A is 1 if the residue two
    places back is A, and +0.L if the residue itself is L. With `indices`, one feature for each
    place and index instead: -2.KYTJ820101. An unknown residue, or a place past an end, has zeros.
    """

    constants_file: ClassVar[str] = "alphabets"

    width: int = param(21, "Residues in the window; an odd number.", at_least=1, at_most=1001)
    alphabet: AlphabetChoice = param("residues", ALPHABET_DOC)
    indices: tuple[str, ...] = param((), INDICES_DOC)
    normalise: Normalise = param("standard", NORMALISE_DOC)

    def __attrs_post_init__(self) -> None:
        if self.width % 2 == 0:
            raise UserError(f"'width' must be odd, so that a residue is central, not {self.width}.")
        Alphabet.of(self.alphabet, self.tables)
        if self.indices or self.table or self.scales:
            if self.alphabet != "residues":
                raise UserError("'alphabet' and 'indices' exclude each other. Use two windows.")
            super().__attrs_post_init__()

    def encode_residues(self, proteins: Proteins, context: Context) -> Features:
        count = int(proteins.lengths.sum())
        if self.indices:
            names = self._names(self.indices)
            check_feature_size(count, len(names))
            table = np.pad(self.index_values().T, ((0, 1), (0, 0))).astype(np.float32)
            return Features(self._windows(proteins, table), names)
        from scipy.sparse import csr_array

        alphabet = Alphabet.of(self.alphabet, self.tables)
        names, entries = self._names(alphabet.groups), count * self.width
        check_feature_size(count, self.width)
        # Every row has an entry for each place, so nothing is counted or moved. Blanks hold 0.
        index = np.int32 if entries < 2**31 else np.int64
        columns = self._windows(proteins, np.append(alphabet.codes, 0).astype(index))
        columns += np.arange(0, len(names), len(alphabet), dtype=index)
        ones = self._windows(proteins, (np.arange(UNKNOWN + 1) < UNKNOWN).astype(np.float32))
        rows = np.arange(0, entries + 1, self.width, dtype=index)
        return Features(
            csr_array((ones.ravel(), columns.ravel(), rows), (count, len(names))), names
        )

    def _windows(self, proteins: Proteins, table: Any) -> Any:
        """A row for each residue: the entries of `table` for the codes around it, end to end."""
        gap = bytes([UNKNOWN]) * (self.width // 2)
        spaced = np.frombuffer(gap.join([b"", *proteins.as_bytes(), gap + b"\0"]), np.uint8)
        owners, each = np.repeat(np.arange(len(proteins)), proteins.lengths), table[0].size
        windows = sliding_window_view(table[spaced].ravel(), self.width * each)[::each]
        return windows[np.arange(len(owners)) + owners * len(gap)]

    def _names(self, columns: Sequence[str]) -> list[str]:
        places = range(-(self.width // 2), self.width // 2 + 1)
        return [f"{place:+}.{column}" for place in places for column in columns]
