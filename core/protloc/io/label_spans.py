"""Labels by residue from the spans of a GFF3 file, whose sequences are proteins."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from protloc.data.errors import UserError
from protloc.data.labels import label_key
from protloc.data.targets import Target

GFF3_START = re.compile(r"##gff-version|(#.*\n)*([^\t\n]*\t){3}\d+\t\d+\t[^\t\n]*\t[-+.?]\t")

BETWEEN = "none"
"""The label of the residues that no span covers."""


class Feature(NamedTuple):
    line: int
    type: str
    name: str
    first: int
    last: int


def read_features(text: str, name: str) -> dict[str, list[Feature]]:
    """The features of each protein. One that has only a `##sequence-region` has none."""
    found: dict[str, list[Feature]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(("##FASTA", ">")):
            break
        if region := re.match(r"##sequence-region\s+(\S+)", line):
            found.setdefault(unquote(region[1]), [])
        if not line.strip() or line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) < 8 or not (cells[3].isdecimal() and cells[4].isdecimal()):
            raise UserError(
                f"{name}, line {number}: a line of GFF3 has nine cells between tabs, of which the "
                "fourth and fifth are the first and last residue."
            )
        called = re.search(r"(?:^|;)Name=([^;]*)", "".join(cells[8:9]))
        names = unquote(cells[2]), unquote(called[1]) if called else ""
        feature = Feature(number, *names, int(cells[3]), int(cells[4]))
        found.setdefault(unquote(cells[0]), []).append(feature)
    return found


def residue_labels(
    features: Sequence[Feature], length: int, target: Target, name: str
) -> list[str]:
    """Each residue's feature type. With classes, only the types or Names that they list."""
    named = {*target.classes, *(one for words in target.classes.values() for one in words)}
    spelled = {label_key(word): word for word in (*named, *target.unknown) if len(word) > 2}
    features = [one._replace(type=spelled.get(label_key(one.type), one.type)) for one in features]
    labels = [BETWEEN] * length
    # What is not known is laid over the rest, so it comes last.
    for line, kind, called, first, last in sorted(features, key=lambda f: f.type in target.unknown):
        label, masks = called if called in named else kind, kind in target.unknown
        if named and label not in named and not masks:
            continue
        if not 1 <= first <= last <= length:
            raise UserError(
                f"{name}, line {line}: {first} to {last} is not within the protein's {length:,} "
                "residues. Count residues from 1, in the sequence as it is given."
            )
        if not masks and (others := set(labels[first - 1 : last]) - {BETWEEN, label}):
            raise UserError(
                f"{name}, line {line}: '{label}' overlaps '{min(others)}', and a residue has one "
                "label. Name only the types to learn in the recipe's 'classes'."
            )
        labels[first - 1 : last] = [kind if masks else label] * (last - first + 1)
    return labels
