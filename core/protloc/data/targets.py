"""What an output of a recipe learns, and how the cells of a table become its labels."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import attrs
import numpy as np

from protloc.data.errors import UserError, counted, some
from protloc.data.labels import SEPARATOR, Labels, label_key
from protloc.data.proteins import Proteins

Cell: TypeAlias = str | Sequence[str]
"""A protein's label. By residue: one character a residue, or a list of one name a residue."""

ANY_OTHER = "*"
_MOST_RESIDUE_CLASSES = 100


@attrs.frozen(kw_only=True)
class Target:
    """The labels of the output `name`, from the column `label`.

    `classes` gives each class the labels that mean it, of which '*' stands for all others.
    `unknown` lists the labels that mean "not known". By residue, either may be one run of
    characters, such as "Hh". An `optional` output is left out if its column is absent.
    """

    name: str
    label: str | None = None
    per: Literal["protein", "residue"] = "protein"
    unknown: tuple[str, ...] = ()
    classes: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    optional: bool = False

    @property
    def by_residue(self) -> bool:
        return self.per == "residue"

    def labels(self, cells: Sequence[Cell], proteins: Proteins) -> Labels:
        """Labels from one cell a protein. A protein with an empty cell lacks the label."""
        if self.by_residue:
            return self._residue_labels(cells, proteins)
        parts = {cell: [p.strip() for p in str(cell).split(SEPARATOR)] for cell in set(cells)}
        meaning = self._meanings({part for some in parts.values() for part in some if part})
        names = {
            cell: SEPARATOR.join(meaning[part] for part in some if part and meaning[part])
            for cell, some in parts.items()
        }
        labels = Labels.from_names(names[cell] for cell in cells)
        if self.classes:
            order = [name for name in self.classes if name in labels.classes]
            labels = labels.select(np.array([*map(labels.classes.index, order)], dtype=np.int64))
        missing = labels.matrix.sum(axis=1) == 0
        return attrs.evolve(labels, missing=missing if missing.any() else None)

    def _residue_labels(self, cells: Sequence[Cell], proteins: Proteins) -> Labels:
        sizes = np.array([*map(len, cells)], dtype=np.int64)
        if len(wrong := np.flatnonzero((sizes > 0) & (sizes != proteins.lengths))):
            first = wrong[0]
            raise UserError(
                f"{proteins.ids[first]} has {counted(int(proteins.lengths[first]), 'residue')} but "
                f"{counted(int(sizes[first]), 'label')} for '{self.name}' (the lengths differ for "
                f"{counted(len(wrong), 'protein')}). Give one label for each residue."
            )
        by_character = all(isinstance(cell, str) for cell in cells)
        meaning = self._meanings(set().union(*cells), by_character)
        classes = tuple(self.classes or sorted(set(meaning.values()) - {""}))
        if len(classes) > _MOST_RESIDUE_CLASSES:
            raise UserError(
                f"The labels of '{self.name}' name {len(classes):,} classes of residue, past the "
                f"limit of {_MOST_RESIDUE_CLASSES}. Check that the column holds labels."
            )
        number = {label: classes.index(name) if name else 255 for label, name in meaning.items()}
        table = {ord(label): code for label, code in number.items()} if by_character else {}
        residues = np.full(len(proteins.codes), -1, dtype=np.int8)
        for start, cell in zip(proteins.starts.tolist(), cells, strict=True):
            if by_character:
                codes = str(cell).translate(table).encode("latin-1")
            else:
                codes = bytes(map(number.__getitem__, cell))
            residues[start : start + len(cell)] = np.frombuffer(codes, dtype=np.int8)
        return Labels.from_residues(classes, residues, proteins)

    def _meanings(self, labels: set[str], by_character: bool = False) -> dict[str, str]:
        """The class of each label, or '' if it means "not known"."""
        key = str if self.by_residue else label_key
        listed = [*self.classes.items(), ("", self.unknown)]
        known = {key(name): name for name in self.classes}
        if by_character:
            known |= {one: name for name, words in listed for one in "".join(words)}
        else:
            known |= {key(word): name for name, words in listed for word in words}
        other = next((name for name, words in listed if ANY_OTHER in words), None)
        strangers = sorted(label for label in labels if key(label) not in known)
        if self.classes and other is None and strangers:
            raise UserError(
                f"The labels of '{self.name}' hold {some(strangers)}, which the recipe does not "
                f"name. Add them to its 'classes' or 'unknown'; \"{ANY_OTHER}\" takes all others."
            )
        meanings = {one: known.get(key(one), one if other is None else other) for one in labels}
        if other and labels and len(self.classes) > 1 and set(meanings.values()) <= {other, ""}:
            self.refuse_absent(next(name for name in self.classes if name != other))
        return meanings

    def check_complete(self, labels: Labels) -> None:
        """Refuse training labels without some class, if '*' may have taken its members."""
        if any(ANY_OTHER in words for words in self.classes.values()):
            present = labels.present
            for name in (name for name in self.classes if name not in present):
                self.refuse_absent(name)

    def refuse_absent(self, name: str) -> None:
        raise UserError(
            f"No label of '{self.name}' means the class '{name}', for which the recipe lists "
            f"{some(self.classes[name])}. Spell those as the labels do (in GFF3, as the third "
            "column does), or take the class out."
        )
