"""Composition, transition and distribution of three groups of residues."""

from typing import ClassVar, Literal, get_args

import attrs
import numpy as np

from protloc import (
    Codes,
    Context,
    Features,
    Floats,
    Ints,
    Promises,
    Proteins,
    UserError,
    kernel,
    param,
)
from protloc.toolbox import check_feature_size, suggest
from protloc_plugins.constants import TableEncoder, constants
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.kernels.alphabets import Alphabet
from protloc_plugins.kernels.counting import longest

Part = Literal["composition", "transition", "distribution"]
_COLUMNS = {
    "composition": ("C1", "C2", "C3"),
    "transition": ("T12", "T13", "T23"),
    "distribution": tuple(f"D{g}.{q}" for g in "123" for q in ("first", 25, 50, 75, 100)),
}


@attrs.frozen
class Ctd(TableEncoder):
    """Composition, transition and distribution (CTD) of the three groups of each property.

    21 features a property, 273 in all, part by part. charge.C1 is the share of known residues in
    group 1. charge.T12 is the share of known adjacent pairs that step between groups 1 and 2.
    charge.D1.first, .25, .50, .75 and .100 are the places, in percent of the length, of member
    floor(q n) of the group's n, and at least of the first; an empty group has zeros. From Dubchak
    et al. (1995).
    """

    constants_file: ClassVar[str] = "ctd"

    properties: tuple[str, ...] | dict[str, tuple[str, ...]] = param(
        tuple(constants("ctd")),
        'Names, or a table of your own: {name = ["KR", "ACFGHILMNPQSTVWY", "DE"]}.',
    )
    parts: tuple[Part, ...] = param(get_args(Part), "In column order.")

    def __attrs_post_init__(self) -> None:
        check_distinct(properties=self.properties, parts=self.parts)
        for name in self.properties:
            self._groups(name)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        firsts = np.full(len(_COLUMNS), -1)
        names: list[str] = []
        for part in self.parts:
            firsts[get_args(Part).index(part)] = len(names)
            names += [f"{name}.{column}" for name in self.properties for column in _COLUMNS[part]]
        check_feature_size(len(proteins), len(names))
        values = np.zeros((len(proteins), len(names)))
        groups = np.array([[*self._groups(name), 3] for name in self.properties], dtype=np.uint8)
        spans = proteins.codes, proteins.starts, proteins.ends
        _ctd(*spans, longest(proteins), groups, firsts, values)
        return Features(values, names)

    def promises(self) -> Promises:
        if "distribution" in self.parts:
            return Promises(bounds=(0, 100))
        return Promises(bounds=(0, 1), unchanged_by=("reversal",))

    def _groups(self, name: str) -> Codes:
        known = self.properties if isinstance(self.properties, dict) else self.tables
        if name not in known:
            raise UserError(f"'properties' names the unknown '{name}'. {suggest(name, known)}")
        if len(known[name]) != 3:
            raise UserError(f"'properties' gives {name} {len(known[name])} groups. It needs 3.")
        return Alphabet.of(tuple(known[name]), {}, "properties").codes


@kernel
def _ctd(
    codes: Codes, starts: Ints, ends: Ints, room: int, groups: Codes, firsts: Ints, values: Floats
) -> None:
    """Group 3 is the unknown residues. `firsts` is the first column of each Part, or -1."""
    places = np.empty((4, room), dtype=np.int32)
    sizes, steps = np.empty(4, dtype=np.uint32), np.empty((4, 4), dtype=np.uint32)
    for row in range(len(starts)):
        protein, out = codes[starts[row] : ends[row]], values[row]
        for number in range(len(groups)):
            for group in range(4):
                sizes[group] = 0
                for other in range(4):
                    steps[group, other] = 0
            before = np.uint8(3)
            for place in range(len(protein)):
                now = groups[number, protein[place]]
                places[now, sizes[now]] = place + 1
                sizes[now] += 1
                steps[before, now] += 1
                before = now
            known, pairs = max(len(protein) - sizes[3], 1), 0
            for group in range(3):
                pairs += steps[group, 0] + steps[group, 1] + steps[group, 2]
            for group, (a, b) in enumerate(((0, 1), (0, 2), (1, 2))):
                cell, size = 3 * number + group, int(sizes[group])
                if firsts[0] >= 0:
                    out[firsts[0] + cell] = size / known
                if firsts[1] >= 0:
                    out[firsts[1] + cell] = (steps[a, b] + steps[b, a]) / max(pairs, 1)
                for quarter in range(5 if size and firsts[2] >= 0 else 0):
                    member = max(size * quarter // 4, 1) - 1
                    out[firsts[2] + 5 * cell + quarter] = 100 * places[group, member] / len(protein)
