"""The names that people and databases give to locations."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import tomli

from protloc.data.labels import label_key

_UNIPROT = re.compile(r"SUBCELLULAR LOCATION:|\{ECO:")
_REMARKS = re.compile(r"\{[^}]*\}|\[[^\]]*\]:|\((By similarity|Potential|Probable)\)|\bNote=.*")
_ORGANELLE = re.compile(
    "(?:Early |Late |Recycling |Rough |Smooth )?(Nucleus|Mitochondrion|Endoplasmic reticulum"
    "(?!-)|Golgi apparatus|Peroxisome|Lysosome|Vacuole|Endosome|Plastid|Cytoplasmic vesicle"
    "|Microsome|Melanosome|Sarcoplasmic reticulum|Glyoxysome|Glycosome)|(?!Host).* (Cell membrane)",
    re.IGNORECASE,
)


@cache
def _synonyms() -> dict[str, str]:
    table = tomli.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {label_key(name): place for place, names in table.items() for name in (place, *names)}


def location_of(label: str) -> str | None:
    """The location that a label names, if it is a known one: Nucleus for 'nuclear'."""
    return _synonyms().get(label_key(label))


def match_classes(labels: Iterable[str], classes: Sequence[str]) -> dict[str, str]:
    """The class that each label names, by its spelling or as a synonym. Others are left out."""
    spelled, matches = {label_key(name): name for name in classes}, {}
    for label in labels:
        place = location_of(label)
        alike = [name for name in classes if place and location_of(name) == place]
        if label_key(label) in spelled or len(alike) == 1:
            matches[label] = spelled.get(label_key(label)) or alike[0]
    return matches


def is_uniprot_text(cell: str) -> bool:
    return bool(_UNIPROT.search(cell))


def uniprot_locations(text: str) -> list[str]:
    """The top-level locations in UniProt's 'Subcellular location [CC]', of all its isoforms.

    Each sentence is one location: 'Cytoplasm, cytosol; Peripheral membrane protein {ECO:...}.'
    """
    found = []
    for comment in " ".join(text.split()).split("SUBCELLULAR LOCATION:"):
        for sentence in _REMARKS.sub("", comment).split("."):
            name = re.split("[,;]", sentence.rpartition(":")[2])[0].strip()
            if organelle := _ORGANELLE.match(name):
                name = (organelle[1] or organelle[2]).capitalize()
            found.append(name)
    return [name for name in dict.fromkeys(found) if name]
