"""The kinds of organism, and the locations that each lacks."""

from collections.abc import Sequence

import attrs
import numpy as np

from protloc.data.arrays import Bools
from protloc.data.columns import Column
from protloc.data.errors import UserError, suggest
from protloc.data.labels import label_key
from protloc.data.proteins import DOMAINS
from protloc.data.scores import Scores

AUTO = "auto"
"""In place of an organism: let the model judge it, if it can."""

ORGANISMS = tuple(name for domain, kinds in DOMAINS.items() for name in (domain, *kinds))

_PLASTID = {"plastid", "chloroplast", "thylakoid"}
_LYSOSOME = {"lysosome", "lysosomal"}
_VACUOLE = {"vacuole", "vacuolar"}
_ORGANELLES = {
    *("plastid", "chloroplast", "nucleus", "nuclear", "mitochondrion", "mitochondrial"),
    *("endoplasmicreticulum", "er", "golgi", "golgiapparatus", "peroxisome", "peroxisomal"),
    *("lysosomevacuole", "centrosome", *_LYSOSOME, *_VACUOLE),
}
_SECOND_MEMBRANE = {"periplasm", "periplasmic", "outermembrane"}
_ABSENT: dict[str, set[str]] = {
    "eukaryote": set(),
    "animal": _PLASTID | _VACUOLE | {"cellwall"},
    "fungi": _PLASTID | _LYSOSOME,
    "plant": _LYSOSOME | {"centrosome"},
    "prokaryote": _ORGANELLES,
    "gram-negative": _ORGANELLES,
    "gram-positive": _ORGANELLES | _SECOND_MEMBRANE,
    "archaea": _ORGANELLES | _SECOND_MEMBRANE,
}
_SPELLINGS = {
    **{label_key(name): name for name in ORGANISMS},
    **dict.fromkeys(("eukarya", "eukaryota"), "eukaryote"),
    **{"metazoa": "animal", "viridiplantae": "plant", "bacteria": "prokaryote"},
    **{"negative": "gram-negative", "positive": "gram-positive"},
}


def organism_named(name: str) -> str:
    """One of `ORGANISMS`, from its name in any case or from a taxon such as Metazoa."""
    if label_key(name) not in _SPELLINGS:
        raise UserError(f"Unknown organism '{name}'. {suggest(name, (AUTO, *ORGANISMS))}")
    return _SPELLINGS[label_key(name)]


def impossible_classes(classes: Sequence[str], organism: str, strict: bool = True) -> Bools:
    """Which classes are compartments that the organism lacks. With `strict`, not all may be."""
    absent = _ABSENT[organism_named(organism)]
    impossible = np.array([label_key(name) in absent for name in classes])
    if strict and impossible.all():
        raise UserError(f"None of this model's classes exists in the organism '{organism}'.")
    return impossible


def impossible_cells(classes: Sequence[str], organisms: Column) -> Bools:
    """As `impossible_classes`, with a row for each protein's organism, which may be ''."""
    impossible = np.zeros((len(organisms), len(classes)), dtype=bool)
    for organism in set(organisms.tolist()) - {""}:
        impossible[organisms == organism] = impossible_classes(classes, organism)
    return impossible


def rule_out(scores: Scores, impossible: Bools, multilabel: bool) -> Scores:
    """Scores in which the `impossible` classes, or cells, cannot win.

    With one label a protein, probabilities still sum to one.
    """
    if not impossible.any():
        return scores
    values = scores.values
    if not scores.probabilities:
        values = np.where(impossible, np.minimum(values.min(axis=1, keepdims=True), 0) - 1, values)
    elif multilabel:
        values = values * ~impossible
    else:
        values = (values.astype(np.float64) + 1e-300) * ~impossible
        values /= values.sum(axis=1, keepdims=True)
    return attrs.evolve(scores, values=values)
