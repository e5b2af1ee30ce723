"""Sums over the pairs of known residues that lie 1 to `lag` places apart."""

import numpy as np

from protloc import UNKNOWN, Codes, Floats, Ints, Proteins, kernel
from protloc.toolbox import check_feature_size
from protloc_plugins.kernels.counting import longest

LAG_DOC = "The greatest distance between two residues. A lag that a protein lacks gives 0."
MOST_LAGS = 10_000


def pair_values(proteins: Proteins, tables: Floats, lag: int, mean: bool = True) -> Floats:
    """The mean or sum of tables[t, earlier, later] at each lag: shape (proteins, tables, lag)."""
    check_feature_size(len(proteins), len(tables) * lag)
    values = np.zeros((len(proteins), len(tables), lag))
    # Rows of 32 make a pair's cell a shift and an add; those of an unknown residue hold 0.
    padded = np.zeros((len(tables), UNKNOWN + 1, 32))
    padded[:, :UNKNOWN, :UNKNOWN] = tables
    spans = proteins.codes, proteins.starts, proteins.ends
    _pair_values(*spans, longest(proteins), padded.reshape(len(tables), -1), mean, values)
    return values


def autocorrelations(proteins: Proteins, scales: Floats, methods: Ints, lag: int) -> Floats:
    """Shape (proteins, methods, scales, lag).

    The methods are numbered: Moran, Geary, Moreau-Broto, covariance.
    """
    check_feature_size(len(proteins), len(methods) * len(scales) * lag)
    values = np.zeros((len(proteins), len(methods), len(scales), lag))
    spans = proteins.codes, proteins.starts, proteins.ends
    _autocorrelations(*spans, longest(proteins), np.pad(scales, ((0, 0), (0, 1))), methods, values)
    return values


@kernel
def _known_pairs(protein: Codes, pairs: Floats) -> int:
    """Count the known pairs at each lag into `pairs`, and return the number of unknown residues."""
    unknown = 0
    for place in range(len(protein)):
        unknown += protein[place] == UNKNOWN
    for lag in range(min(len(pairs), len(protein))):
        later, count = protein[lag + 1 :], len(protein) - lag - 1
        for place in range(len(later) if unknown else 0):
            count -= max(protein[place], later[place]) == UNKNOWN
        pairs[lag] = count
    return unknown


@kernel
def _pair_values(
    codes: Codes, starts: Ints, ends: Ints, room: int, tables: Floats, mean: bool, values: Floats
) -> None:
    pairs, cells = np.empty(values.shape[2]), np.empty(room + 4, dtype=np.uint16)
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        _known_pairs(protein, pairs)
        for lag in range(min(len(pairs), len(protein) - 1)):
            later = protein[lag + 1 :]
            for place in range(len(later)):
                cells[place] = protein[place] * 32 + later[place]
            for place in range(4):
                cells[len(later) + place] = UNKNOWN
            for table in range(len(tables)):
                a = b = c = d = 0.0  # four sums, so that no addition waits for the one before
                for four in range((len(later) + 3) // 4):
                    a += tables[table, cells[4 * four]]
                    b += tables[table, cells[4 * four + 1]]
                    c += tables[table, cells[4 * four + 2]]
                    d += tables[table, cells[4 * four + 3]]
                values[row, table, lag] = (a + b + c + d) / (max(pairs[lag], 1) if mean else 1)


@kernel(fastmath={"reassoc", "contract"})
def _autocorrelations(
    codes: Codes, starts: Ints, ends: Ints, room: int, scales: Floats, methods: Ints, values: Floats
) -> None:
    lags = values.shape[3]
    pairs, found = np.empty(lags), np.empty((4, lags))
    deviations = np.zeros(room + 16)
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        length = len(protein)
        known, reach = length - _known_pairs(protein, pairs), min(lags, length - 1)
        for index in range(len(scales) if known > 1 else 0):
            mean = squares = 0.0
            for place in range(length):
                deviations[place] = scales[index, protein[place]]
                mean += deviations[place]
            mean /= known
            for place in range(length):
                deviations[place] = (deviations[place] - mean) * (protein[place] != UNKNOWN)
                squares += deviations[place] ** 2
            for place in range(16):
                deviations[length + place] = 0
            # What rounding leaves of a constant protein's variance must not be divided by.
            precision = 1 / squares if squares > 1e-20 * known * mean**2 else 0.0
            # Each residue is in two pairs at a lag, unless its partner is missing: these are the
            # sums of the deviations, and of their squares, that lack one at the protein's ends.
            lone = lone_squares = 0.0
            for lag in range(reach):
                first, last = deviations[lag], deviations[length - 1 - lag]
                lone, lone_squares = lone + first + last, lone_squares + first**2 + last**2
                paired, paired_squares = -lone, 2 * squares - lone_squares
                later, products = deviations[lag + 1 :], 0.0
                # The zeros past the end let the loop run in whole vectors.
                for place in range((length - lag + 14) // 16 * 16):
                    products += deviations[place] * later[place]
                for place in range(length - lag - 1 if known < length else 0):
                    if max(protein[place], protein[place + lag + 1]) == UNKNOWN:
                        partner = deviations[place] + later[place]
                        paired, paired_squares = paired - partner, paired_squares - partner**2
                share = 1 / pairs[lag] if pairs[lag] else 0.0
                differences = max(paired_squares - 2 * products, 0.0)
                found[0, lag] = products * share * known * precision
                found[1, lag] = differences * share / 2 * (known - 1) * precision
                found[2, lag] = (products + mean * paired + mean**2 * pairs[lag]) * share
                found[3, lag] = products * share
            for column in range(len(methods)):
                for lag in range(reach):
                    values[row, column, index, lag] = found[methods[column], lag]
