"""Trained networks as a classifier: proteins in, the scores of every output out."""

import attrs
import numpy as np

from protloc import Context, Features, FittedClassifier, Floats, Scores, stored
from protloc_plugins.classifiers.residue_network.layout import Reading, Stretches, numbered
from protloc_plugins.classifiers.residue_network.network import Member
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_CELLS_A_TASK = 1024  # about as many as keep their layers in a core's cache


@stored("residue-network.output")
@attrs.frozen
class Output:
    """One output's share of the logits. The first output has no name."""

    name: str
    classes: int
    by_residue: bool
    multilabel: bool


@stored("residue-network.networks")
@attrs.frozen(eq=False)
class Networks(FittedClassifier):
    """The mean logits of the members. Residues that are not read have equal scores."""

    reading: Reading
    members: tuple[Member, ...]
    outputs: tuple[Output, ...]
    probabilities: bool
    traits: tuple[str, ...]
    """Holds 'organism' if it learned from that."""

    def score(self, features: Features, context: Context) -> Scores:
        assert features.proteins is not None
        stretches, values = Stretches.of(features.proteins), features.dense().astype(np.float32)
        cells = np.cumsum(self.reading.lengths(stretches) // self.reading.cell + 1)
        edges = [0, *(np.flatnonzero(np.diff(cells // _CELLS_A_TASK)) + 1).tolist(), len(cells)]
        tasks = [*map(slice, edges, edges[1:])]
        parts = context.local.map(lambda rows, _: self._run(stretches[rows], values[rows]), tasks)
        rest = [np.vstack(logits) for logits in zip(*parts, strict=True)]
        found = {}
        for output in self.outputs:
            logits, rest[output.by_residue] = np.hsplit(rest[output.by_residue], [output.classes])
            if self.probabilities:
                logits = (sigmoid if output.multilabel else softmax)(logits)
            if output.by_residue:
                lengths = features.proteins.lengths
                found[output.name] = Scores.by_residue(logits, lengths, self.probabilities)
            else:
                found[output.name] = Scores(logits.astype(np.float64), self.probabilities)
        return attrs.evolve(found.pop(""), outputs=found)

    def _run(self, stretches: Stretches, features: Floats) -> tuple[Floats, Floats]:
        layout = self.reading.lay_out(stretches)
        each = zip(*(member(layout, features) for member in self.members), strict=True)
        by_protein, by_place = (sum(rest, first) / len(self.members) for first, *rest in each)
        lengths = stretches.ends - stretches.starts
        by_residue = np.zeros((lengths.sum(), by_place.shape[1]), dtype=np.float32)
        if by_residue.size:
            owner, read = numbered(layout.counts * self.reading.cell)[0], layout.places >= 0
            rows = layout.places + (np.cumsum(lengths) - stretches.ends)[owner]
            by_residue[rows[read]] = by_place[read]
        return by_protein, by_residue
