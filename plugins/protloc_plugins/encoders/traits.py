"""What is known of a protein beside its sequence."""

from typing import ClassVar

import attrs
import numpy as np

from protloc import Context, Encoder, Features, Proteins, param
from protloc.toolbox import ORGANISMS

_KNOWN: dict[str, tuple[str | bool, ...]] = {
    "organism": ORGANISMS,
    "missing_start": (True,),
    "missing_end": (True,),
}


@attrs.frozen
class Traits(Encoder):
    """One feature for each value of a trait: 1 if the protein has it, and else 0.

    A trait that is not known gives only zeros. An animal also counts as a eukaryote, and so on.
    It serves labels by protein and by residue.
    """

    by_residue: ClassVar[bool | None] = None
    worth_keeping: ClassVar[bool] = False

    traits: dict[str, tuple[bool | str, ...]] = param(
        _KNOWN, "Each trait with its values. By default: the organism, a missing start or end."
    )

    def encode(self, proteins: Proteins, context: Context) -> Features:
        pairs = [(trait, value) for trait, values in self.traits.items() for value in values]
        values = np.zeros((len(proteins), len(pairs)))
        for column, (trait, value) in enumerate(pairs):
            values[:, column] = proteins.is_known_as(trait, [value])
        return Features(values, [t if value is True else f"{t}.{value}" for t, value in pairs])
