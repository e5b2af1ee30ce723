"""The classes of proteins."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from protloc.data import limits
from protloc.data.arrays import Bools, Ints, Rows
from protloc.data.errors import UserError, some
from protloc.data.proteins import Proteins

SEPARATOR = ";"


def label_key(name: str) -> str:
    """What two spellings of a class share: Cell.membrane and cell membrane are one class.

    Signs and decimal points are kept, so that -1 and +1, Gram+ and Gram-, or 1.1 and 11 differ.
    """
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?!\+|-(?=\d|$)|(?<=\d)[^\w\s](?=\d))[\W_]", "", plain) or name


@attrs.frozen(eq=False)
class Labels:
    """`matrix[protein, class]` says whether the protein is in the class.

    With `multilabel`, each class is a yes or no of its own; otherwise a row holds exactly one.
    """

    classes: tuple[str, ...]
    matrix: Bools
    multilabel: bool = False
    missing: Bools | None = None
    """The proteins that lack this label, in a recipe with several outputs."""
    residues: NDArray[np.int8] | None = None
    """Labels by residue: the class at each place of the proteins' `codes`, or -1 if not known.

    Subsets and segments share it, as they share `codes`. `matrix` then says which classes occur.
    """

    @classmethod
    def from_names(cls, names: Iterable[str]) -> Self:
        """Labels from one string a protein, such as 'Cytoplasm' or 'Cytoplasm;Nucleus'.

        Classes are sorted, and each takes its most frequent spelling.
        """
        names = list(names)
        counts = Counter(names)
        parts = {name: [p.strip() for p in name.split(SEPARATOR) if p.strip()] for name in counts}
        spellings: dict[str, str] = {}
        for name, _ in counts.most_common():
            for part in parts[name]:
                spellings.setdefault(label_key(part), part)
        if len(spellings) > limits.CLASSES:
            raise UserError(
                f"The labels name {len(spellings):,} classes ({some(list(counts), 3)}), past the "
                f"limit of {limits.CLASSES:,}. Check that the label column holds classes."
            )
        keys = sorted(spellings, key=lambda key: key.replace("+", "~"))  # so +1 follows -1
        column = {key: index for index, key in enumerate(keys)}
        patterns = np.zeros((len(counts), len(keys)), dtype=bool)
        for row, name in enumerate(counts):
            patterns[row, [column[label_key(part)] for part in parts[name]]] = True
        pattern = {name: row for row, name in enumerate(counts)}
        matrix = patterns[[pattern[name] for name in names]]
        return cls(tuple(spellings[key] for key in keys), matrix, bool((patterns.sum(1) > 1).any()))

    @classmethod
    def from_codes(cls, classes: Sequence[str], codes: Ints | Bools) -> Self:
        """Labels from the number of each protein's class."""
        return cls(tuple(classes), np.asarray(codes)[:, None] == np.arange(len(classes)))

    @classmethod
    def from_residues(
        cls, classes: Sequence[str], residues: NDArray[np.int8], proteins: Proteins
    ) -> Self:
        """Labels from the class at each place of `proteins.codes`."""
        occurs = np.zeros((len(proteins), len(classes) + 1), dtype=bool)
        spans = zip(proteins.starts.tolist(), proteins.ends.tolist(), strict=True)
        for row, (start, end) in enumerate(spans):
            occurs[row, residues[start:end]] = True
        missing = occurs[:, :-1].sum(axis=1) == 0
        return cls(tuple(classes), occurs[:, :-1], False, missing, residues)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """The labels of `Proteins.concatenate` of the parts' proteins. They share classes."""
        by_residue = [part.residues for part in parts if part.residues is not None]
        missing = ~np.concatenate([part.known for part in parts])
        return cls(
            parts[0].classes,
            np.concatenate([part.matrix for part in parts]),
            any(part.multilabel for part in parts),
            missing if missing.any() else None,
            np.concatenate(by_residue) if by_residue else None,
        )

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: Rows) -> Self:
        missing = None if self.missing is None else self.missing[rows]
        return type(self)(self.classes, self.matrix[rows], self.multilabel, missing, self.residues)

    @property
    def known(self) -> Bools:
        """The proteins that have this label."""
        return np.ones(len(self), dtype=bool) if self.missing is None else ~self.missing

    @property
    def codes(self) -> Ints:
        """The number of each protein's class, for methods that take one class a protein."""
        if self.multilabel:
            raise UserError(
                "Some proteins have several labels (a;b), but this recipe takes one a protein. "
                "Use a recipe with the one-vs-all combiner, or give each protein one label."
            )
        codes: Ints = self.matrix.argmax(axis=1)
        return codes

    @property
    def counts(self) -> Ints:
        """Proteins in each class."""
        counts: Ints = self.matrix.sum(axis=0)
        return counts

    @property
    def present(self) -> list[str]:
        """The classes that have a member."""
        return [name for name, count in zip(self.classes, self.counts, strict=True) if count]

    def select(self, columns: Ints) -> Self:
        """The labels with only these classes."""
        classes = tuple(self.classes[column] for column in columns)
        return type(self)(classes, self.matrix[:, columns], self.multilabel, self.missing)

    def names(self, nothing: str = "") -> list[str]:
        """One string a protein: its classes joined by ';', or `nothing`."""
        classes = np.array([*self.classes, nothing], dtype=object)
        counts = self.matrix.sum(axis=1)
        names: list[str] = classes[np.where(counts, self.matrix.argmax(axis=1), -1)].tolist()
        for row in np.flatnonzero(counts > 1):
            names[row] = SEPARATOR.join(classes[:-1][self.matrix[row]])
        return names
