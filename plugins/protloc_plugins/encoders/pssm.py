"""Features of a protein's profile (PSSM)."""

from abc import abstractmethod

import attrs
import numpy as np

from protloc import (
    ALPHABET,
    UNKNOWN,
    Codes,
    Context,
    Features,
    Floats,
    Profile,
    Proteins,
    ResidueEncoder,
    param,
)
from protloc.toolbox import Notes, check_feature_size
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
class PssmRows(ResidueEncoder, ProfileEncoder):
    """The profile's row for each residue, and those of its neighbours, as PSIPRED reads them.

    20 x (2 x reach + 1) features a residue: pssm_A is the scaled score for A, and pssm-1_A that
    of the residue before. Unknown residues, and places beyond the ends, have zeros.
    """

    reach: int = param(0, "Neighbours on each side.", at_least=0, at_most=100)

    def encode_residues(self, proteins: Proteins, context: Context) -> Features:
        return self.described(proteins, None, context)

    def from_profiles(
        self, proteins: Proteins, profiles: list[Profile | None], notes: Notes
    ) -> Features:
        steps = [f"{step:+}" if step else "" for step in range(-self.reach, self.reach + 1)]
        names = [f"pssm{step}_{column}" for step in steps for column in ALPHABET]
        edges = np.cumsum([0, *proteins.lengths])
        check_feature_size(int(edges[-1]), len(names))
        values = np.zeros((edges[-1], len(steps), UNKNOWN), np.float32)
        for row, scores, _ in self.scaled_rows(proteins, profiles):
            padded = np.pad(scores, ((self.reach, self.reach), (0, 0)))
            windows = np.lib.stride_tricks.sliding_window_view(padded, len(steps), axis=0)
            values[edges[row] : edges[row + 1]] = windows.swapaxes(1, 2)
        return Features(values.reshape(-1, len(names)), names, notes)


@attrs.frozen
class ProfileSummary(ProfileEncoder):
    """An encoder that sums a profile up in one row."""

    @abstractmethod
    def names(self) -> list[str]:
        """The names of the features."""

    @abstractmethod
    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        """The features of one protein, from its `scaled_rows`, of shape (residues, 20)."""

    def from_profiles(
        self, proteins: Proteins, profiles: list[Profile | None], notes: Notes
    ) -> Features:
        names = self.names()
        check_feature_size(len(proteins), len(names))
        values = np.zeros((len(proteins), len(names)))
        for row, scores, residues in self.scaled_rows(proteins, profiles):
            values[row] = self.summarise(scores, residues)
        return Features(values, names, notes)


@attrs.frozen
class PssmComposition(ProfileSummary):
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
class PssmMean(ProfileSummary):
    """The mean of each column of the profile: AAC-PSSM (Liu et al. 2010).

    20 features: the mean scaled score for each residue, over the known positions.
    """

    def names(self) -> list[str]:
        return [f"pssm_mean_{column}" for column in ALPHABET]

    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        return _mean(scores, residues)


@attrs.frozen
class PssmDipeptide(ProfileSummary):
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
class PseudoPssm(ProfileSummary):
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
