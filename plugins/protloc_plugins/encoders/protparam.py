"""Whole-protein properties, as ExPASy's ProtParam defines them."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal, get_args

import attrs
import numpy as np

from protloc import ALPHABET, Context, Features, Floats, Proteins, param
from protloc_plugins.constants import TableEncoder
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.kernels.counting import composition
from protloc_plugins.kernels.lagged import pair_values

Property = Literal[
    "molecular_weight",
    "isoelectric_point",
    "charge",
    "gravy",
    "instability_index",
    "aliphatic_index",
]
_ALIPHATIC = np.array([{"A": 1, "V": 2.9, "I": 3.9, "L": 3.9}.get(x, 0) for x in ALPHABET])


@attrs.frozen
class ProtParam(TableEncoder):
    """Molecular weight, isoelectric point, charge, GRAVY, instability and aliphatic index.

    6 features. The weight is in daltons, from average masses. The charge is the net charge at
    `ph` by Henderson-Hasselbalch, and the isoelectric point is the pH at which it is zero. GRAVY
    is the mean hydropathy (Kyte and Doolittle, 1982). The instability index is 10 / L times the
    sum of the dipeptide weights of Guruprasad et al. (1990). The aliphatic index is A + 2.9 V +
    3.9 (I + L) in percent (Ikai, 1980). An unknown residue has no mass and is not counted in L.
    """

    constants_file: ClassVar[str] = "protparam"

    properties: tuple[Property, ...] = param(get_args(Property), "In column order.")
    pk: Literal["bjellqvist", "emboss", "lehninger"] = param("bjellqvist", "The set of pK values.")
    ph: float = param(7.0, "The pH for the charge.", at_least=0, at_most=14)

    def __attrs_post_init__(self) -> None:
        check_distinct(properties=self.properties)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        counts = composition(proteins, shares=False)
        known = counts.sum(axis=1)
        length = np.maximum(known, 1)
        charges = _Charges.of(proteins, counts, self.tables["pk"][self.pk])

        def total(scale: Floats) -> Floats:
            sums: Floats = np.einsum("ij,j->i", counts, scale)
            return sums

        def dipeptide_weights() -> Floats:
            table = self.by_residue_table("instability")[None]
            return pair_values(proteins, table, 1, mean=False)[:, 0, 0]

        water = self.tables["water"]
        formulas: dict[str, Callable[[], Floats]] = {
            "molecular_weight": lambda: total(self.by_residue_table("mass")) + water,
            "isoelectric_point": charges.isoelectric_point,
            "charge": lambda: charges.net(np.full(len(proteins), 10**-self.ph)),
            "gravy": lambda: total(self.by_residue_table("hydropathy")) / length,
            "instability_index": lambda: 10 * dipeptide_weights() / length,
            "aliphatic_index": lambda: 100 * total(_ALIPHATIC) / length,
        }
        values = np.column_stack([formulas[name]() for name in self.properties])
        values[known == 0] = 0
        return Features(values, self.properties)


@attrs.frozen
class _Charges:
    """The number and acid constant of each kind of ionisable group in each protein."""

    groups: list[tuple[Floats, Floats | float]]
    acids: Floats

    @classmethod
    def of(cls, proteins: Proteins, counts: Floats, table: dict[str, Any]) -> "_Charges":
        filled = proteins.lengths > 0
        groups: list[tuple[Floats, Floats | float]] = []
        sides = ("positive", "first", proteins.starts), ("negative", "last", proteins.ends - 1)
        for sign, end, places in sides:
            pks = dict(table[sign])
            usual = pks.pop("terminus")
            by_code = np.array([table.get(end, {}).get(x, usual) for x in f"{ALPHABET}X"])
            terminus = np.ones(len(proteins))
            terminus[filled] = (10**-by_code)[proteins.codes[places[filled]]]
            groups.append((np.ones(len(proteins)), terminus))
            groups += [(counts[:, ALPHABET.index(x)].copy(), 10**-pk) for x, pk in pks.items()]
        acids = [number for number, _ in groups[len(table["positive"]) :]]
        return cls(groups, np.sum(acids, axis=0))

    def net(self, protons: Floats) -> Floats:
        """The charge at these concentrations of H+: each bound proton adds one to -acids."""
        bound = sum(number / (protons + constant) for number, constant in self.groups)
        return protons * bound - self.acids

    def isoelectric_point(self) -> Floats:
        """By bisection from pH -9 to 23, which holds the root of any protein, to within 1e-9."""
        protons = np.full(len(self.acids), 1e-7)
        for step in 8 / 2.0 ** np.arange(34):
            protons *= np.where(self.net(protons) > 0, 10**-step, 10**step)
        points: Floats = -np.log10(protons)
        return points
