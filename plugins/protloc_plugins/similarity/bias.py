"""Scores under which a stretch of biased composition does not match every other such stretch."""

import numpy as np

from protloc import Codes, Ints, Profile, kernel
from protloc_plugins.similarity.lookup import BETWEEN, Spaced
from protloc_plugins.similarity.substitution import BLOSUM62

_NEIGHBOURS = 20  # on each side


def bias_of(queries: Spaced) -> Profile:
    """What each place gains against its own neighbours, in a pair's score."""
    bias = np.zeros(len(queries.codes), np.int8)
    _measure(*queries, bias)
    return bias


def without_bias(profile: Profile, bias: Profile, queries: Spaced) -> Profile:
    """The profile less the bias, with scores that end a match between two proteins."""
    scores: Profile = profile - bias[:, None]
    scores[:, BETWEEN] = scores[queries.codes == BETWEEN] = -128
    return scores


def plain_profile(queries: Spaced) -> Profile:
    """BLOSUM62's 32 columns for each place."""
    return BLOSUM62.take(queries.codes, axis=0, mode="clip")


@kernel
def _measure(codes: Codes, starts: Ints, ends: Ints, bias: Profile) -> None:
    for row in range(len(starts)):
        for place in range(starts[row], ends[row]):
            first, stop = (
                max(place - _NEIGHBOURS, starts[row]),
                min(place + _NEIGHBOURS + 1, ends[row]),
            )
            own, total = codes[place], 0
            for other in range(np.uint64(first), np.uint64(stop)):
                total += BLOSUM62[own, codes[other]]
            # Unrelated residues score about -1 a pair.
            mean = (total - BLOSUM62[own, own]) / max(stop - first - 1, _NEIGHBOURS)
            bias[place] = max(int(mean + 1), 0)
