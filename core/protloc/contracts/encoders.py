"""The contracts of encoders, which give a row for each protein or for each residue."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import attrs
import numpy as np

from protloc.contracts.plugin import Plugin
from protloc.data.errors import UserError
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.data.training import Training
from protloc.running.context import Context
from protloc.running.fingerprints import fingerprint


@attrs.frozen(kw_only=True)
class Promises:
    """What an encoder guarantees beyond the contract. `check_encoder` tests each."""

    sums_to_one: bool = False
    """Each row sums to one, or is all zero where the protein has nothing to count."""
    bounds: tuple[float, float] | None = None
    unchanged_by: tuple[Literal["shuffling", "reversal", "repetition"], ...] = ()


class Encoder(Plugin, ABC):
    """Maps proteins to a matrix with named columns."""

    kind: ClassVar[str] = "encoder"

    by_residue: ClassVar[bool | None] = False

    worth_keeping: ClassVar[bool] = True
    """Whether its rows are shared within a call. Not so if encoding is as cheap as copying."""

    @abstractmethod
    def encode(self, proteins: Proteins, context: Context) -> Features:
        """One finite row a protein, which depends on that protein alone.

        There may be no proteins, and as segments they may be empty or all unknown.
        """

    def promises(self) -> Promises:
        return Promises()

    @property
    def learns(self) -> bool:
        """Whether it must be fitted. If not, its rows are shared by folds and grid points."""
        return False

    def fit(self, training: Training, context: Context) -> "tuple[Encoder, Features]":
        """The encoder for queries (a plugin or a `stored` class), and the training rows."""
        return self, self.encode(training.proteins, context)


class ResidueEncoder(Encoder):
    """Maps proteins to a row for each residue. The encoder `pool` makes a protein's row of them."""

    by_residue: ClassVar[bool | None] = True
    worth_keeping: ClassVar[bool] = False  # `encode` shares them itself, by whole protein

    @abstractmethod
    def encode_residues(self, proteins: Proteins, context: Context) -> Features:
        """One finite row a residue, protein by protein. Its `notes` are by protein.

        A protein's rows depend on that protein alone. There may be no proteins, or empty ones.
        """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        """The rows of `Proteins.residues`, or of some of them."""
        if (proteins.lengths != 1).any():
            raise UserError(
                "This encoder gives a row for each residue. Put it inside the encoder 'pool' for a "
                'row a protein, or give the recipe an output with per = "residue".'
            )
        parents, rows = proteins.parents()
        found = context.encodings.get(
            fingerprint(self, parents), lambda: self.encode_residues(parents, context)
        )
        firsts = np.flatnonzero(np.diff(rows - proteins.offsets, prepend=-1)).tolist()
        notes = {firsts[protein]: note for protein, note in found.notes.items()}
        values = found.values if len(rows) == len(found) else found.values[rows]
        return Features(values, found.names, notes)
