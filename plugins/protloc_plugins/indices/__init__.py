"""Amino acid indices: one number for each of the 20 residues, from AAindex or a user's table."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from protloc import ALPHABET, Encoder, Floats, UserError, param
from protloc.toolbox import parts_of, some, suggest, values_in
from protloc_plugins.indices.aaindex import Scale, aaindex_entries
from protloc_plugins.indices.tables import read_scales

Normalise = Literal["range", "standard", "none"]
NORMALISE_DOC = (
    "Over the 20 residues. range: to 0..1. standard: to mean 0 and (population) variance 1."
)
INDICES_DOC = (
    "AAindex accessions (see: protloc indices KEYWORD), or names from `table` or `scales`. "
    "aaindex: every complete AAindex entry. all: every complete scale of your own or, "
    "if you gave none, of AAindex."
)


@attrs.frozen
class IndexEncoder(Encoder):
    """An encoder over amino acid indices. Subclasses read `indices` and `index_values()`.

    The values are copied into `scales` when it is built, so a model file holds them and opens
    without AAindex or the user's table. A subclass may redeclare a field to change its default.
    """

    abbreviations: ClassVar[Mapping[str, tuple[str, ...]]] = {"indices": ("aaindex", "all")}

    indices: tuple[str, ...] = param(("KYTJ820101",), INDICES_DOC)
    normalise: Normalise = param("range", NORMALISE_DOC)
    table: tuple[Path, ...] = param((), "Tables of your own scales: a name and 20 values each.")
    scales: dict[str, tuple[float, ...]] = attrs.field(
        factory=dict,
        kw_only=True,
        hash=False,
        metadata={"doc": f"Your own scales in place: name = [20 values, in the order {ALPHABET}]."},
    )

    _asked: tuple[str, ...] = attrs.field(default=(), init=False, eq=False, repr=False)
    _given: dict[str, Scale] = attrs.field(factory=dict, init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "_asked", self.indices)
        object.__setattr__(self, "_given", self.scales)
        found = find_indices(self.indices, self.table, self.scales)
        object.__setattr__(self, "indices", tuple(found))
        object.__setattr__(self, "scales", found)

    def check_within(self, recipe: Any) -> None:
        """Refuse scales of the user's own that nothing in the recipe names, nor tries."""
        named = {one for one in values_in(recipe.combiners) if isinstance(one, str)}
        tries_all = "all" in named or "all" in self._asked
        for part in parts_of((self, recipe.encoders)):
            named.update(getattr(part, "indices", ()))
        sources = {"'scales'": self._given} if self._given else {}
        # A model's recipe holds the values, and its tables may be gone.
        if not self._given.keys() >= {*self._asked}:
            sources |= {str(table): read_scales(table) for table in self.table}
        for source, scales in sources.items():
            holed = [name for name, scale in scales.items() if not np.isfinite(scale).all()]
            if tries_all and holed:
                message = "%s has an empty cell in %s, which 'all' therefore leaves out."
                logging.getLogger("protloc").warning(message, source, some(holed))
            if not (tries_all or named.intersection(scales)):
                raise UserError(
                    f"{source} holds {some(list(scales))}, but 'indices' names none of them. Name "
                    'those that you want, or "all"; in a recipe that tunes them, set candidates.'
                )

    def index_values(self) -> Floats:
        """The normalised values: shape (indices, 20), with residues in the order of ALPHABET."""
        return normalised(np.array([self.scales[name] for name in self.indices]), self.normalise)


def find_indices(
    names: Sequence[str], tables: Sequence[Path] = (), given: Mapping[str, Scale] | None = None
) -> dict[str, Scale]:
    """The raw values under each name: from `given`, else from `tables`, else from AAindex."""
    if not names:
        raise UserError("'indices' is empty. Name at least one, such as KYTJ820101.")
    own = dict(given or {})
    for name, scale in own.items():
        if len(scale) != len(ALPHABET):
            raise UserError(f"'{name}' in 'scales' has {len(scale)} values. It needs 20.")
    if not own.keys() >= set(names):
        for table in tables:
            own = read_scales(table) | own
    found: dict[str, Scale] = {}
    for name in names:
        if name in own:
            found[name] = own[name]
        elif name in ("all", "aaindex"):
            every = own if own and name == "all" else _aaindex_scales()
            found |= {key: scale for key, scale in every.items() if np.isfinite(scale).all()}
        elif entry := aaindex_entries().get(name.upper()):
            found[entry.accession] = entry.scale
        else:
            advice = suggest(name, [*own, *aaindex_entries()])
            if not advice.startswith("Did"):
                advice = f"Your own are: {some(list(own))}." if own else ""
            advice += " Search AAindex with: protloc indices KEYWORD"
            raise UserError(f"'indices' names the unknown index '{name}'. {advice.strip()}")
    for name, scale in found.items():
        if missing := [ALPHABET[code] for code in np.flatnonzero(~np.isfinite(scale))]:
            raise UserError(
                f"'indices' names {name}, which has no value for {', '.join(missing)}. "
                "Choose another index, or give a complete copy in a table of your own."
            )
    if not found:
        raise UserError("'indices' is \"all\", but each of your scales lacks a value. Fill one in.")
    return found


def normalised(values: Floats, how: Normalise) -> Floats:
    """Each row scaled over its 20 residues. A constant row becomes zeros."""
    if how == "none":
        return values
    centre, spread = (np.min, np.ptp) if how == "range" else (np.mean, np.std)
    varies = np.ptp(values, axis=1, keepdims=True) > 0
    scaled: Floats = values - centre(values, axis=1, keepdims=True)
    scaled /= np.where(varies, spread(values, axis=1, keepdims=True), np.inf)
    return scaled


def _aaindex_scales() -> dict[str, Scale]:
    return {accession: entry.scale for accession, entry in aaindex_entries().items()}
