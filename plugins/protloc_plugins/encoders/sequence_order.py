"""Chou's descriptors, which add to the composition how alike residues at each lag are."""

from typing import ClassVar, Literal

import attrs
import numpy as np

from protloc import ALPHABET, Context, Features, Floats, Promises, Proteins, merge_notes, param
from protloc.toolbox import Notes
from protloc_plugins.constants import TableEncoder, constants
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.indices import INDICES_DOC, NORMALISE_DOC, IndexEncoder, Normalise
from protloc_plugins.kernels.counting import composition, too_short
from protloc_plugins.kernels.lagged import LAG_DOC, MOST_LAGS, pair_values

WEIGHT_DOC = "Of the sequence-order terms against the composition."
CHOU_DOC = f"hydrophobicity, hydrophilicity, side-chain-mass: Chou's scales. {INDICES_DOC}"


@attrs.frozen
class Paac(IndexEncoder):
    """Pseudo amino acid composition (type 1).

    20 + lag features that sum to one, paac.A to paac.Y and paac.lag1 on: [f, weight theta] /
    (1 + weight sum(theta)). f holds the residues' fractions. theta(d) is the squared difference
    of residues d apart, averaged over the pairs and the indices. From Chou (2001).
    """

    indices: tuple[str, ...] = param(tuple(constants("pseudo_scales")), CHOU_DOC)
    normalise: Normalise = param("standard", NORMALISE_DOC)
    lag: int = param(30, f"Chou's lambda. {LAG_DOC}", at_least=1, at_most=MOST_LAGS)
    weight: float = param(0.05, WEIGHT_DOC, at_least=0)

    def __attrs_post_init__(self) -> None:
        chou = {n: tuple(v) for n, v in constants("pseudo_scales").items() if n in self.indices}
        object.__setattr__(self, "scales", chou | self.scales)
        super().__attrs_post_init__()

    def encode(self, proteins: Proteins, context: Context) -> Features:
        scales = self.index_values()
        table = ((scales[:, :, None] - scales[:, None, :]) ** 2).mean(axis=0, keepdims=True)
        values, _ = _pseudo(proteins, pair_values(proteins, table, self.lag), self.weight)
        names = [f"paac.{name}" for name in (*ALPHABET, *lag_names(self.lag))]
        return Features(values, names, shorter_than_lag(proteins, self.lag))

    def promises(self) -> Promises:
        return Promises(sums_to_one=True, bounds=(0, 1), unchanged_by=("reversal",))


@attrs.frozen
class Apaac(Paac):
    """Amphiphilic pseudo amino acid composition (type 2).

    20 + indices x lag features that sum to one, apaac.A to apaac.Y, then
    apaac.hydrophobicity.lag1, apaac.hydrophilicity.lag1 and so on: as `paac`, with one term for
    each index, the mean product of residues d apart. Products can be negative, so in a short or
    repetitive peptide the divisor can come near zero; such a row gets a note. From Chou (2005).
    """

    indices: tuple[str, ...] = param(("hydrophobicity", "hydrophilicity"), CHOU_DOC)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        scales = self.index_values()
        means = pair_values(proteins, scales[:, :, None] * scales[:, None, :], self.lag)
        terms = means.swapaxes(1, 2).reshape(len(proteins), 1, len(scales) * self.lag)
        values, divisors = _pseudo(proteins, terms, self.weight)
        lagged = (f"{index}.{lag}" for lag in lag_names(self.lag) for index in self.indices)
        unstable = dict.fromkeys(
            np.flatnonzero(divisors < 0.1).tolist(),
            "apaac's divisor is under 0.1, so its values are extreme: lower lag or weight",
        )
        notes = shorter_than_lag(proteins, self.lag)
        names = [f"apaac.{name}" for name in (*ALPHABET, *lagged)]
        return Features(values, names, merge_notes(notes, unstable) if unstable else notes)

    def promises(self) -> Promises:
        return Promises(sums_to_one=True, unchanged_by=("reversal",))


@attrs.frozen
class Socn(TableEncoder):
    """Sequence-order coupling numbers.

    lag features for each distance, socn.schneider-wrede.lag1 and so on: tau(d), the mean squared
    distance between residues d apart. From Chou (2000).
    """

    constants_file: ClassVar[str] = "distances"

    lag: int = param(30, LAG_DOC, at_least=1, at_most=MOST_LAGS)
    distances: tuple[Literal["schneider-wrede", "grantham"], ...] = param(
        ("schneider-wrede", "grantham"), "Tables of distances between residues."
    )
    coupling: Literal["mean", "sum"] = param(
        "mean", "sum: tau is not divided by the number of pairs, as in protlearn and propy3."
    )

    def __attrs_post_init__(self) -> None:
        check_distinct(distances=self.distances)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        names = [f"socn.{table}.{lag}" for table in self.distances for lag in lag_names(self.lag)]
        values = self.coupling_numbers(proteins).reshape(len(proteins), len(names))
        return Features(values, names, shorter_than_lag(proteins, self.lag))

    def coupling_numbers(self, proteins: Proteins) -> Floats:
        """Shape (proteins, distances, lag)."""
        tables = np.array([self.by_residue_table(name) for name in self.distances])
        return pair_values(proteins, tables**2, self.lag, self.coupling == "mean")

    def promises(self) -> Promises:
        return Promises(bounds=(0, np.inf))


@attrs.frozen
class Qso(Socn):
    """Quasi-sequence order.

    20 + lag features that sum to one for each distance, qso.schneider-wrede.A and so on:
    [f, weight tau] / (1 + weight sum(tau)), with f the residues' fractions and tau the coupling
    numbers of `socn`. From Chou (2000).
    """

    weight: float = param(0.1, WEIGHT_DOC, at_least=0)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        values, _ = _pseudo(proteins, self.coupling_numbers(proteins), self.weight)
        columns = (*ALPHABET, *lag_names(self.lag))
        names = [f"qso.{table}.{column}" for table in self.distances for column in columns]
        return Features(values, names, shorter_than_lag(proteins, self.lag))

    def promises(self) -> Promises:
        return Promises(sums_to_one=len(self.distances) == 1, bounds=(0, 1))


def lag_names(lag: int) -> list[str]:
    return [f"lag{distance}" for distance in range(1, lag + 1)]


def shorter_than_lag(proteins: Proteins, lag: int) -> Notes:
    what = f"a lag of {lag} (missing lags are 0)"
    return too_short(proteins, lag + 1, what, lambda n: f"lag={n - 1}" if n > 1 else None)


def _pseudo(proteins: Proteins, terms: Floats, weight: float) -> tuple[Floats, Floats]:
    """[fractions, weight terms] / divisor for each set of terms, side by side; and the divisors."""
    count, sets, width = terms.shape
    divisors = 1 + weight * terms.sum(axis=2, keepdims=True)
    factors = 1 / np.where(divisors == 0, np.inf, divisors)
    values = np.empty((count, sets, len(ALPHABET) + width))
    np.multiply(composition(proteins)[:, None, :], factors, out=values[:, :, : len(ALPHABET)])
    np.multiply(terms, weight * factors, out=values[:, :, len(ALPHABET) :])
    return values.reshape(count, sets * values.shape[2]), divisors
