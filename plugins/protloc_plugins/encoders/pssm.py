"""Features of a protein's profile (PSSM)."""

import attrs
import numpy as np

from protloc import ALPHABET, UNKNOWN, Codes, Floats, param
from protloc_plugins.encoders.profile_encoder import ProfileEncoder

_ONE_HOT = np.eye(UNKNOWN + 1, UNKNOWN)


def _mean(scores: Floats, residues: Codes) -> Floats:
    means: Floats = scores.sum(axis=0) / np.count_nonzero(residues != UNKNOWN)
    return means


def _known_pairs(residues: Codes, lag: int) -> Floats:
    """1 for each pair this far apart whose residues are both known, else 0."""
    known = (residues != UNKNOWN).astype(np.float64)
    both: Floats = known[:-lag] * known[lag:]
    return both


@attrs.frozen
class PssmComposition(ProfileEncoder):
    """The profile summed by query residue: PSSM-400, as in TBpred.

    400 features: pssm_AC is the sum of the scaled scores for C at the positions where the protein
    has A, divided by the number of known residues.
    """

    def names(self) -> list[str]:
        return [f"pssm_{residue}{column}" for residue in ALPHABET for column in ALPHABET]

    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        sums: Floats = _ONE_HOT.take(residues, axis=0).T @ scores
        return sums.ravel() / np.count_nonzero(residues != UNKNOWN)


@attrs.frozen
class PssmMean(ProfileEncoder):
    """The mean of each column of the profile: AAC-PSSM (Liu et al. 2010).

    20 features: the mean scaled score for each residue, over the known positions.
    """

    def names(self) -> list[str]:
        return [f"pssm_mean_{column}" for column in ALPHABET]

    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        return _mean(scores, residues)


@attrs.frozen
class PssmDipeptide(ProfileEncoder):
    """Products of the scores at adjacent positions: DPC-PSSM (Liu et al. 2010).

    400 features: pssm_pair_AC is the mean, over adjacent pairs of known residues, of the scaled
    score for A at the first times that for C at the second. Without a pair, all are 0.
    """

    def names(self) -> list[str]:
        return [f"pssm_pair_{first}{second}" for first in ALPHABET for second in ALPHABET]

    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        means: Floats = scores[:-1].T @ scores[1:] / max(_known_pairs(residues, 1).sum(), 1)
        return means.ravel()


@attrs.frozen
class PseudoPssm(ProfileEncoder):
    """Column means, and how much each column varies along the chain (Chou and Shen 2007).

    20 + 20 x lag features: the mean scaled score for each residue, then for each distance up to
    `lag` the mean squared difference between the scores of known positions that far apart, or 0
    if there are none. The published form has scaling = "standard".
    """

    lag: int = param(1, "The greatest distance.", at_least=1, at_most=1000)

    def names(self) -> list[str]:
        terms = ["mean", *(f"lag{lag}" for lag in range(1, self.lag + 1))]
        return [f"pse_{term}_{column}" for term in terms for column in ALPHABET]

    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        terms = np.zeros((1 + self.lag, UNKNOWN))
        terms[0] = _mean(scores, residues)
        for lag in range(1, min(self.lag + 1, len(residues))):
            pairs = _known_pairs(residues, lag)
            terms[lag] = pairs @ np.square(scores[:-lag] - scores[lag:]) / max(pairs.sum(), 1)
        return terms.ravel()
