"""Reduced alphabets, and the names of the words that they spell."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, Self, TypeAlias

import attrs
import numpy as np

from protloc import ALPHABET, Codes, UserError
from protloc.toolbox import suggest

AlphabetChoice: TypeAlias = str | tuple[str, ...]
ALPHABET_DOC = (
    "residues, physicochemical (5 groups), conjoint (7) or murphy-10; or your own groups, such as "
    '["AVILMFWC", "DE", "KRH", "GSTYNQP"].'
)

MOST_NAMES = 20**5
"""Names past this many are never written out: they alone would take gigabytes."""


@attrs.frozen
class Alphabet:
    """Groups of residues. Each of the 20 is in exactly one."""

    groups: tuple[str, ...]

    @classmethod
    def of(
        cls, choice: AlphabetChoice, known: Mapping[str, Any], parameter: str = "alphabet"
    ) -> Self:
        """The `known` alphabet of this name, or that of these groups, which `parameter` gave."""
        if isinstance(choice, str):
            named = {"residues": ALPHABET, **known}
            if choice not in named:
                raise UserError(f"'{parameter}' cannot be '{choice}'. {suggest(choice, named)}")
            return cls(tuple(named[choice]))
        groups = tuple(group.upper() for group in choice)
        letters = "".join(groups)
        wrong = [x for x in sorted({*letters, *ALPHABET}) if letters.count(x) != (x in ALPHABET)]
        if wrong or not all(groups):
            raise UserError(
                f"'{parameter}' must put each of the 20 residues, and nothing else, in exactly one "
                f"group. Check: {', '.join(wrong) or 'the empty group'}."
            )
        return cls(groups)

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def codes(self) -> Codes:
        """The group of each residue, in the order of ALPHABET."""
        group_of = {x: number for number, group in enumerate(self.groups) for x in group}
        return np.array([group_of[residue] for residue in ALPHABET], dtype=np.uint8)

    def words(self, k: int) -> Sequence[str]:
        """The names of all words of `k` groups: ACD, or with larger groups DE.KRH.DE."""
        words = Words(self.groups, k, "" if len(self) == len(ALPHABET) else ".")
        return tuple(words) if len(words) <= 20**3 else words


@attrs.frozen
class Words(Sequence[str]):
    """Every word of `k` letters in order, each spelled only when it is asked for."""

    letters: tuple[str, ...]
    k: int
    separator: str

    def __len__(self) -> int:
        return int(len(self.letters) ** self.k)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        size = len(self.letters)
        digits = (places // size**power % size for power in reversed(range(self.k)))
        return self.separator.join(self.letters[digit] for digit in digits)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The column of a word, without a search."""
        letters = value.split(self.separator) if self.separator else value
        place = 0
        for letter in letters:
            place = place * len(self.letters) + self.letters.index(letter)
        if len(letters) != self.k or place not in range(len(self))[start:stop]:
            raise ValueError(f"{value!r} is not among the words")
        return place

    def __iter__(self) -> Iterator[str]:
        if len(self) > MOST_NAMES:
            raise UserError(
                f"k = {self.k} gives {len(self):,} features, past the limit of {MOST_NAMES:,} "
                "named columns. Lower k, choose a smaller alphabet, or use the sparse matrix that "
                "protloc.encode returns."
            )
        return map(self.separator.join, product(self.letters, repeat=self.k))
