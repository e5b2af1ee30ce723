"""Embeddings from the ESM-2 protein language models."""

from collections.abc import Callable

import attrs
import numpy as np

from protloc import Context, Features, Floats, Proteins, ResidueEncoder, UserError, param
from protloc.toolbox import check_feature_size
from protloc_plugins.encoders.pool import Pooling
from protloc_plugins.esm.language_model import LONGEST, LanguageModel

_MARGIN = 128
"""The residues at a cut that serve only as context for the others."""


@attrs.frozen
class Esm2(LanguageModel, Pooling):
    """ESM-2's states for each residue, pooled over the protein and over its ends.

    One block of the model's width (320 for 8M, 480 for 35M, 640 for 150M) for each pool: mean.1
    and so on, then n20.1 for the mean of the first 20 residues and c10.1 for the last 10. A long
    protein loses its middle. An empty one has zeros. Results are kept on disk, under PROTLOC_CACHE
    or the user's cache folder. Needs the extra `esm`. From Lin et al. (2023).
    """

    keep_first: int = param(200, "Residues kept from the start of a long protein.", at_least=1)
    keep_last: int = param(100, "Residues kept from its end.", at_least=1)

    def __attrs_post_init__(self) -> None:
        if self.keep_first + self.keep_last > LONGEST:
            raise UserError(f"'keep_first' and 'keep_last' must not add up to more than {LONGEST}.")
        if max(self.first, default=0) > self.keep_first:
            raise UserError(f"'first' must not pass keep_first ({self.keep_first}).")
        if max(self.last, default=0) > self.keep_last:
            raise UserError(f"'last' must not pass keep_last ({self.keep_last}).")
        super().__attrs_post_init__()

    def encode(self, proteins: Proteins, context: Context) -> Features:
        width = self.find(context).width
        values = self.zeros(len(proteins), width)
        self.summarise(proteins, self.pool, self.pool_names(), values, context)
        return self.named(values, range(1, width + 1), "esm2")

    def summarise(
        self,
        proteins: Proteins,
        summary: Callable[[Floats], Floats],
        name: object,
        out: Floats,
        context: Context,
    ) -> None:
        """Set `out[row]` to the `summary` of the kept states of each protein that is not empty.

        Summaries are kept on disk under `name`, which must say all about the function.
        """
        first, last = self.keep_first, self.keep_last
        kept = [one[:first] + one[first:][-last:] for one in self.letters(proteins)]
        found = self.summaries(kept, summary, name, out.dtype, context)
        for row, sequence in enumerate(kept):
            if sequence:
                out[row] = found[sequence].reshape(out.shape[1:])


@attrs.frozen
class Esm2States(LanguageModel, ResidueEncoder):
    """ESM-2's state at each residue.

    As many features as the model is wide (480 for 35M): esm2.1 and so on. A protein of more than
    1,022 residues is read in overlapping pieces. States are rounded to 16 bits and kept on disk,
    1 kB a residue for 35M. Needs the extra `esm`. From Lin et al. (2023).
    """

    def encode_residues(self, proteins: Proteins, context: Context) -> Features:
        width, count = self.find(context).width, int(proteins.lengths.sum())
        check_feature_size(count, width)
        pieces = [piece for sequence in self.letters(proteins) for piece in _pieces(sequence)]
        texts = (text for text, _ in pieces)
        found = self.summaries(texts, np.asarray, "states", np.float16, context)
        rows = [found[text].reshape(-1, width)[own] for text, own in pieces]
        values = np.concatenate(rows or [np.empty((0, width))], dtype=np.float32)
        return Features(values, [f"esm2.{unit + 1}" for unit in range(width)])


def _pieces(sequence: str) -> list[tuple[str, slice]]:
    """Stretches that the model can read, each with the part that it answers for."""
    pieces, done = [], 0
    while done < len(sequence):
        start = max(0, min(done - _MARGIN, len(sequence) - LONGEST))
        end = len(sequence) if start + LONGEST >= len(sequence) else start + LONGEST - _MARGIN
        pieces.append((sequence[start : start + LONGEST], slice(done - start, end - start)))
        done = end
    return pieces
