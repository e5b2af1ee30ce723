"""Means of amino acid indices over whole proteins."""

import attrs

from protloc import Context, Features, Promises, Proteins, param
from protloc_plugins.indices import INDICES_DOC, IndexEncoder
from protloc_plugins.kernels.counting import composition

_HYDROPHOBICITY = "KYTJ820101 EISD840101 FAUJ830101 ARGP820101 CIDH920105 MANP780101 JANJ790102"
_HYDROPHILICITY = "HOPT810101 PARJ860101 KUHL950101 WOLR810101"
_POLARITY = "GRAR740102 ZIMJ680103 WOEC730101 CHAM820101 FAUJ880109"
_CHARGE = "KLEP840101 ZIMJ680104 FAUJ880111 FAUJ880112"
_SIZE = "FASG760101 BIGC670101 ZIMJ680102 CHOC760101 CHAM810101 MCMT640101"
_STRUCTURE = "CHOP780201 CHOP780202 CHOP780203 BHAR880101 JANJ780101 CHOC760103 VINM940101"
SPANNING = tuple(
    f"{_HYDROPHOBICITY} {_HYDROPHILICITY} {_POLARITY} {_CHARGE} {_SIZE} {_STRUCTURE}".split()
)


@attrs.frozen
class Properties(IndexEncoder):
    """The mean of each amino acid index over the protein.

    One feature an index, under the index's name: the mean over the known residues, or 0 without
    any. The default is our choice of 33 AAindex entries for hydrophobicity (7), hydrophilicity
    (4), polarity (5), charge (4), size (6) and structure (7).
    """

    indices: tuple[str, ...] = param(SPANNING, INDICES_DOC)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return Features(composition(proteins) @ self.index_values().T, self.indices)

    def promises(self) -> Promises:
        bounds = (0, 1) if self.normalise == "range" else None
        return Promises(bounds=bounds, unchanged_by=("shuffling", "reversal", "repetition"))
