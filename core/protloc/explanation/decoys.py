"""What each encoder adds to a call: show it a random protein while the others see the real one.

Blanking its features instead would put the protein far from all training proteins, and every
encoder would look essential. Each leaf of a fitted learner is a `Pipeline`, so replacing the
leaves works under any nesting of combiners.
"""

import attrs
import numpy as np

from protloc.contracts.learners import Fitted
from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import replace_parts
from protloc.data.arrays import Ints
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.explanation.evidence import Evidence, in_place_of
from protloc.learning.encoding import run_encoders
from protloc.learning.pipeline import Pipeline
from protloc.running.context import Context

DECOY_LENGTHS = (130, 210, 280, 350, 420, 520, 680, 1000)
"""Spread as real proteins are, so that an encoder of length gets its due."""
DECOYS = len(DECOY_LENGTHS)
_PERCENT = np.array([8, 1, 5, 7, 4, 7, 2, 6, 6, 10, 2, 4, 5, 4, 6, 7, 5, 7, 1, 3])
"""About how common each residue of the alphabet is in Swiss-Prot."""


def encoder_effects(protein: Proteins, evidence: Evidence) -> dict[str, float]:
    """The mean evidence lost for each name of a block of features.

    A classifier that reads residues itself counts as an encoder.
    """
    length = len(protein.codes)
    random = evidence.context.random("decoys")
    decoys = random.choice(len(_PERCENT), sum(DECOY_LENGTHS), p=_PERCENT / _PERCENT.sum())
    codes = np.concatenate([protein.codes, decoys.astype(np.uint8)])
    lengths = np.array([length, *DECOY_LENGTHS])
    trial = _Trial(in_place_of(protein, codes, lengths), length)
    fitted = replace_parts(
        evidence.model.fitted, lambda p: _Misled(p, trial) if isinstance(p, Pipeline) else None
    )
    misled = attrs.evolve(evidence, model=attrs.evolve(evidence.model, fitted=fitted))
    misled.of(protein)  # meets the blocks that this protein's path through the model uses
    count = 1 + DECOYS * len(trial.names)
    copies = in_place_of(protein, np.tile(protein.codes, count), np.full(count, length))
    found = misled.of(copies)
    lost = found[0] - found[1:].reshape(-1, DECOYS).mean(axis=1)
    return dict(zip(trial.names, lost.tolist(), strict=False))


@attrs.frozen(eq=False)
class _Trial:
    """Copy 0 of the protein is left alone. Then each of `names` gets one copy for each decoy."""

    uncut: Proteins
    """The protein, of this `length`, and then the decoys."""
    length: int
    names: dict[str, int] = attrs.field(factory=dict)

    def versions(self, copy: Proteins) -> Proteins:
        """The protein and the decoys, cut as a combiner has cut this one copy."""
        first, uncut = (copy.parent_ends[0] - 1) // self.length * self.length, self.uncut
        parents = uncut.segment(copy.parent_starts[0] - first, uncut.lengths)
        whole = attrs.evolve(parents, parent_starts=parents.starts)
        return whole.segment(copy.offsets[0], whole.lengths - (copy.parent_ends - copy.ends)[0])

    def shown_to(self, name: str, copies: Proteins) -> Ints:
        """For each copy, the version that the block of this name reads."""
        misled, decoy = np.divmod((copies.parent_ends - 1) // self.length - 1, DECOYS)
        return np.where(misled == self.names.setdefault(name, len(self.names)), decoy + 1, 0)


@attrs.frozen(eq=False)
class _Misled(Fitted):
    pipeline: Pipeline
    trial: _Trial

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        versions = self.trial.versions(proteins[:1])
        encoded = run_encoders(self.pipeline.encoders, versions, context)
        parts, first = [], 0
        for name, width in encoded.blocks:
            columns = slice(first, first := first + width)
            values = encoded.values[:, columns][self.trial.shown_to(name, proteins)]
            parts.append(Features(values, encoded.names[columns], blocks=((name, width),)))
        reader = REGISTRY.name_of(self.pipeline.classifier)
        read = versions[np.zeros(len(proteins), dtype=np.int64)]
        if _reads_proteins(reader):
            read = versions[self.trial.shown_to(reader, proteins)]
        features = attrs.evolve(Features.join(parts, len(proteins)), proteins=read)
        return self.pipeline.classifier.score(features, context)


def _reads_proteins(name: str) -> bool:
    known = REGISTRY.find("plugin", name)
    return bool(known and getattr(REGISTRY.plugin(name), "reads_proteins", False))
