"""The ends of a protein, place by place."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

import attrs
import numpy as np

from protloc import (
    ALPHABET,
    UNKNOWN,
    Context,
    Encoder,
    Features,
    Floats,
    Promises,
    Proteins,
    UserError,
    param,
)
from protloc.toolbox import check_feature_size
from protloc_plugins.constants import TableEncoder
from protloc_plugins.indices import NORMALISE_DOC, IndexEncoder, Normalise
from protloc_plugins.kernels.alphabets import ALPHABET_DOC, Alphabet, AlphabetChoice
from protloc_plugins.kernels.counting import composition
from protloc_plugins.kernels.ends import lay_out_ends


@attrs.frozen(slots=False)
class Terminal(Encoder):
    """An encoder of the places n1, n2, ... from the start and ..., c2, c1 up to the end."""

    first: int = param(20, "Places at the N terminus.", at_least=0, at_most=100_000)
    last: int = param(10, "Places at the C terminus.", at_least=0, at_most=100_000)

    def __attrs_post_init__(self) -> None:
        if not self.first + self.last:
            raise UserError("'first' and 'last' are both 0. Raise one of them.")

    @abstractmethod
    def columns(self) -> tuple[Sequence[str], Floats]:
        """What each place gets: the names, and a row of values for each residue."""

    def encode(self, proteins: Proteins, context: Context) -> Features:
        columns, table = self.columns()
        width = (self.first + self.last) * len(columns)
        check_feature_size(len(proteins), width)
        codes = lay_out_ends(proteins, self.first, self.last, UNKNOWN)
        values = np.vstack([table, np.zeros(len(columns))]).take(codes, axis=0)
        names = _place_names(self.first, self.last, tuple(columns))
        return Features(values.reshape(len(proteins), width), names)

    def promises(self) -> Promises:
        table = self.columns()[1]
        return Promises(bounds=(float(table.min(initial=0)), float(table.max(initial=0))))


@attrs.frozen
class TerminalOneHot(Terminal, TableEncoder):
    """Which residue stands at each of the first and last places.

    20 features a place, or one for each group of a reduced alphabet: n1.A is 1 if the first
    residue is A, and c1.L if the last is L. An unknown residue, or a place past the other end of
    a short protein, has zeros.
    """

    constants_file: ClassVar[str] = "alphabets"

    alphabet: AlphabetChoice = param("residues", ALPHABET_DOC)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        Alphabet.of(self.alphabet, self.tables)

    def columns(self) -> tuple[Sequence[str], Floats]:
        alphabet = Alphabet.of(self.alphabet, self.tables)
        return alphabet.groups, np.eye(len(alphabet))[alphabet.codes]


@attrs.frozen
class Blosum62(Terminal, TableEncoder):
    """The BLOSUM62 row of the residue at each of the first and last places.

    20 features a place, n1.blosum.A to c1.blosum.Y. An unknown residue, or a place past the other
    end of a short protein, has zeros. From Henikoff and Henikoff (1992).
    """

    constants_file: ClassVar[str] = "residue_vectors"

    def columns(self) -> tuple[Sequence[str], Floats]:
        return [f"blosum.{x}" for x in ALPHABET], self.by_residue_table("blosum62")


@attrs.frozen
class ZScales(Terminal, TableEncoder):
    """The five z-scales of the residue at each of the first and last places.

    5 features a place, n1.z1 to c1.z5. An unknown residue, or a place past the other end of a
    short protein, has zeros. From Sandberg et al. (1998).
    """

    constants_file: ClassVar[str] = "residue_vectors"

    def columns(self) -> tuple[Sequence[str], Floats]:
        return [f"z{n}" for n in range(1, 6)], self.by_residue_table("z-scales")


@attrs.frozen
class TerminalIndices(Terminal, IndexEncoder):
    """Amino acid indices of the residue at each of the first and last places.

    One feature for each place and index: n1.KYTJ820101 and so on. An unknown residue, or a place
    past the other end of a short protein, has zeros, which is the mean of a standardised index.
    """

    normalise: Normalise = param("standard", NORMALISE_DOC)

    def __attrs_post_init__(self) -> None:
        Terminal.__attrs_post_init__(self)
        IndexEncoder.__attrs_post_init__(self)

    def columns(self) -> tuple[Sequence[str], Floats]:
        return self.indices, self.index_values().T


@attrs.frozen
class WindowedComposition(TableEncoder):
    """The composition of each window that slides along the start of the protein.

    20 features a window, or one for each group of a reduced alphabet: n1-5.A is the share of A
    among the known residues at places 1 to 5. A window past the end of the protein has zeros.
    These are iFeature's EAAC and EGAAC, for proteins of any length.
    """

    constants_file: ClassVar[str] = "alphabets"

    first: int = param(20, "The residues that the windows cover.", at_least=1, at_most=100_000)
    window: int = param(5, "Residues in a window.", at_least=1)
    step: int = param(1, "Residues from one window to the next.", at_least=1, at_most=100_000)
    alphabet: AlphabetChoice = param("residues", ALPHABET_DOC)

    def __attrs_post_init__(self) -> None:
        Alphabet.of(self.alphabet, self.tables)
        if self.window > self.first:
            raise UserError(f"'window' ({self.window}) must not pass first ({self.first}).")

    def encode(self, proteins: Proteins, context: Context) -> Features:
        alphabet = Alphabet.of(self.alphabet, self.tables)
        offsets = np.arange(0, self.first - self.window + 1, self.step)
        check_feature_size(len(proteins), len(offsets) * len(alphabet))
        names = [f"n{o + 1}-{o + self.window}.{x}" for o in offsets for x in alphabet.groups]
        starts = np.tile(offsets, len(proteins))
        repeated = proteins[np.arange(len(proteins)).repeat(len(offsets))]
        windows = repeated.segment(starts, starts + self.window)
        values = composition(windows, alphabet.codes, len(alphabet))
        return Features(values.reshape(len(proteins), len(names)), names)

    def promises(self) -> Promises:
        return Promises(bounds=(0, 1))


@lru_cache(maxsize=16)
def _place_names(first: int, last: int, columns: tuple[str, ...]) -> tuple[str, ...]:
    places = [*(f"n{n}" for n in range(1, first + 1)), *(f"c{n}" for n in range(last, 0, -1))]
    return tuple(f"{place}.{column}" for place in places for column in columns)
