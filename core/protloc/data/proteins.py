"""Packed protein sequences."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from protloc.data.arrays import Bools, Codes, Ints, Rows
from protloc.data.columns import (
    Column,
    Columns,
    empty_column,
    objects,
    select_columns,
    stack_columns,
)
from protloc.data.errors import UserError
from protloc.data.notes import Notes

if TYPE_CHECKING:
    import pandas

ALPHABET = "ACDEFGHIKLMNPQRSTVWY"
"""The residues, in the order of their codes 0 to 19."""

UNKNOWN = len(ALPHABET)
"""The code of X, B, Z, J and an inner stop: it keeps its place and counts toward nothing."""

UNUSABLE_NOTE = "empty, or no known residue"

FLAGS = ("missing_start", "missing_end", "held_out")
"""The traits that are true or false. A `held_out` protein must not look its own label up."""

DOMAINS = {
    "eukaryote": ("animal", "fungi", "plant"),
    "prokaryote": ("gram-negative", "gram-positive", "archaea"),
}
"""The values of the trait `organism`. Stored networks rely on their order."""

_OF_THE_FILE = ("source", "note", "index")
"""The traits that say where a protein was read, and nothing of the protein."""

BUILT_IN_TRAITS = ("organism", "description", "rare", *FLAGS, *_OF_THE_FILE)

_READ_AS = {"U": "C", "O": "K"}
_LETTERS = (ALPHABET + "X").encode().ljust(256, b"X")


@attrs.frozen(eq=False, repr=False)
class Proteins:
    """Proteins as spans of one array: protein `i` is `codes[starts[i]:ends[i]]`.

    Subsets and segments share `codes`, which is read-only. Spans may be empty, overlap or come
    in any order, and what lies between them means nothing. `parent_starts` and `parent_ends` span
    the whole protein that each segment was cut from.

    `traits` are optional columns of what else is known: `description`, `organism`, `missing_start`
    and `missing_end`; the `source` file, the reader's `note`, a data frame's `index`; and any
    other. `rare` lists letters that have no code, each with its distance from the end: 'U12 B1'.
    """

    codes: Codes
    starts: Ints
    ends: Ints
    _ids: NDArray[Any]
    parent_starts: Ints
    parent_ends: Ints
    traits: Columns = attrs.field(factory=dict)

    @classmethod
    def from_spans(cls, codes: Codes, starts: Ints, ends: Ints, ids: Sequence[str] | None) -> Self:
        """Whole proteins, from their places in an array of codes. Ids default to seq1, seq2..."""
        codes.flags.writeable = False
        starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
        names = np.arange(1, len(starts) + 1) if ids is None else np.array(ids, dtype=object)
        return cls(codes, starts, ends, names, starts, ends)

    @classmethod
    def from_lengths(cls, codes: Codes, lengths: Ints, ids: Sequence[str]) -> Self:
        """Whole proteins that lie end to end in `codes`."""
        ends = np.cumsum(lengths, dtype=np.int64)
        return cls.from_spans(codes, ends - lengths, ends, ids)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """The proteins of all `parts`, in order."""
        if len(parts) == 1:
            return parts[0]
        shifts = np.cumsum([0, *(len(part.codes) for part in parts)])

        def places(name: str) -> Ints:
            return np.concatenate([getattr(part, name) + shifts[i] for i, part in enumerate(parts)])

        codes = np.concatenate([part.codes for part in parts])
        codes.flags.writeable = False
        ids = np.concatenate([part.ids for part in parts])
        spans = places("starts"), places("ends")
        traits = stack_columns([part.traits for part in parts], [*map(len, parts)])
        return cls(codes, *spans, ids, places("parent_starts"), places("parent_ends"), traits)

    def __len__(self) -> int:
        return len(self.starts)

    def __repr__(self) -> str:
        return f"<Proteins: {len(self):,}, with {int(self.lengths.sum()):,} residues>"

    def __getitem__(self, rows: Rows | int) -> Self:
        if isinstance(rows, int | np.integer):
            rows = [int(rows)]
        columns = (self.starts, self.ends, self._ids, self.parent_starts, self.parent_ends)
        chosen: list[Any] = [np.ascontiguousarray(column[rows]) for column in columns]
        chosen.append(select_columns(self.traits, rows))
        return type(self)(self.codes, *chosen)

    def trait(self, name: str) -> Column:
        """One value a protein: '' where it is not known, or False for one of `FLAGS`."""
        if name in self.traits:
            return self.traits[name]
        return empty_column("b" if name in FLAGS else "O", len(self))

    def with_traits(self, **traits: Any) -> Self:
        """The proteins with these traits, each one value for all or one value a protein."""
        columns = dict(self.traits)
        for name, values in traits.items():
            cells: Any = [values] * len(self) if np.isscalar(values) else values
            if len(cells) != len(self):
                raise UserError(f"There are {len(self):,} proteins but {len(cells):,} of '{name}'.")
            if name in FLAGS:
                columns[name] = np.asarray(cells, dtype=bool)
            else:
                is_column = isinstance(cells, np.ndarray) and cells.dtype.kind != "U"
                columns[name] = cells if is_column else objects(list(cells))
        return attrs.evolve(self, traits=columns)

    def is_known_as(self, trait: str, values: Iterable[Any]) -> Bools:
        """Which proteins have one of these values of the trait. An animal is a eukaryote too."""
        wanted = {kind for value in values for kind in (value, *DOMAINS.get(value, ()))}
        cells = self.trait(trait).tolist()
        has = {
            one: not wanted.isdisjoint(one.split(";") if isinstance(one, str) else [one])
            for one in set(cells)
        }
        return np.fromiter(map(has.__getitem__, cells), bool, len(self))

    def may_be(self, trait: str, values: Iterable[Any]) -> Bools:
        """As `is_known_as`, with those of which too little is known to rule the values out."""
        values = list(values)
        wider = {"", *(one for one, kinds in DOMAINS.items() if set(kinds).intersection(values))}
        vague = np.fromiter(map(wider.__contains__, self.trait(trait)), bool, len(self))
        possible: Bools = self.is_known_as(trait, values) | vague
        return possible

    def notes(self) -> Notes:
        """What the reader remarked, and which proteins have no known residue."""
        notes = dict.fromkeys(np.flatnonzero(~self.has_known_residue()).tolist(), UNUSABLE_NOTE)
        if "note" in self.traits:
            notes |= {row: note for row, note in enumerate(self.traits["note"].tolist()) if note}
        return notes

    def pandas_index(self) -> "pandas.Index":
        """The index of the frame that the proteins came from, or else their ids."""
        import pandas

        if "index" in self.traits:
            return pandas.Index(self.traits["index"].tolist())
        return pandas.Index(self.ids.tolist(), name="id")

    @cached_property
    def ids(self) -> NDArray[Any]:
        """An array of strings. Default ids are made late: they cost more than most encoders."""
        if self._ids.dtype.kind != "i":
            return self._ids
        return np.array([f"seq{number}" for number in self._ids.tolist()], dtype=object)

    @property
    def lengths(self) -> Ints:
        """Residues in each protein, unknown ones included."""
        return self.ends - self.starts

    @property
    def offsets(self) -> Ints:
        """Where each segment starts in its whole protein."""
        return self.starts - self.parent_starts

    def segment(self, start: Ints | int, stop: Ints | int) -> Self:
        """Residues `start:stop` of each protein, counted from 0 and clipped to the protein."""
        starts = np.clip(self.starts + start, self.starts, self.ends)
        ends = np.clip(self.starts + stop, starts, self.ends)
        return attrs.evolve(self, starts=starts, ends=ends)

    def whole(self) -> Self:
        """The proteins that these segments were cut from."""
        return attrs.evolve(self, starts=self.parent_starts, ends=self.parent_ends)

    def residues(self) -> Self:
        """Each residue as a segment of its own, protein by protein."""
        lengths = self.lengths
        views = self[np.repeat(np.arange(len(self)), lengths)]
        starts = ranges(self.starts, lengths)
        return attrs.evolve(views, starts=starts, ends=starts + 1)

    def parents(self) -> tuple[Self, Ints]:
        """The whole protein of each run of `residues`, and each residue's place in them all."""
        starts, ends = self.parent_starts, self.parent_ends
        first = np.ones(len(self), dtype=bool)
        first[1:] = (starts[1:] != starts[:-1]) | (ends[1:] != ends[:-1])
        first[1:] |= self.starts[1:] <= self.starts[:-1]
        whole = self[first].whole()
        before = np.cumsum(whole.lengths) - whole.lengths
        return whole, before[np.cumsum(first) - 1] + self.offsets

    def without_initial_met(self, run: bool = False) -> Self:
        """Whole proteins without a first M or, with `run`, without all their leading Ms."""
        starts = self.starts.copy()
        rows = np.flatnonzero(starts < self.ends)
        while len(rows := rows[self.codes[starts[rows]] == ALPHABET.index("M")]):
            starts[rows] += 1
            rows = rows[(starts[rows] < self.ends[rows]) & run]
        return attrs.evolve(self, starts=starts, parent_starts=starts, parent_ends=self.ends)

    def has_known_residue(self) -> Bools:
        """Which proteins are neither empty nor all unknown."""
        found = self.starts < self.ends
        rows = np.flatnonzero(found)
        for row in rows[self.codes[self.starts[rows]] == UNKNOWN]:
            found[row] = self.codes[self.starts[row] : self.ends[row]].min() < UNKNOWN
        return found

    def sequences(self, as_given: bool = False) -> list[str]:
        """The sequences as text, with X for an unknown residue. `as_given` keeps U, O, B and Z."""
        texts = [codes.translate(_LETTERS).decode() for codes in self.as_bytes()]
        for row in np.flatnonzero(self.traits.get("rare", ())) if as_given else ():
            letters = list(texts[row])
            for word in self.traits["rare"][row].split():
                place = self.parent_ends[row] - int(word[1:]) - self.starts[row]
                if 0 <= place < len(letters) and letters[place] == _READ_AS.get(word[0], "X"):
                    letters[place] = word[0]
            texts[row] = "".join(letters)
        return texts

    def as_bytes(self) -> list[bytes]:
        """The codes of each protein, for use as keys."""
        codes = self.codes.data
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [bytes(codes[start:end]) for start, end in spans]

    def identical(self) -> Ints:
        """For each protein, the first row that holds the same sequence."""
        first: dict[bytes, int] = {}
        rows = [first.setdefault(codes, row) for row, codes in enumerate(self.as_bytes())]
        return np.array(rows, dtype=np.int64)

    def hashes(self) -> NDArray[np.uint64]:
        """Eight bytes for each sequence, the same with and without its first methionines."""
        sequences = self.without_initial_met(run=True).as_bytes()
        digests = (hashlib.blake2b(codes, digest_size=8).digest() for codes in sequences)
        return np.frombuffer(b"".join(digests), dtype="<u8")

    def fingerprint(self) -> str:
        """SHA-256 of the sequences, in order, and of what is known of them."""
        digest = hashlib.sha256(b"\xff".join(self.as_bytes()))
        for name in sorted(set(self.traits).difference(_OF_THE_FILE)):
            if any(cells := self.traits[name].tolist()):
                digest.update("\0".join(map(str, [name, *cells])).encode(errors="replace"))
        return digest.hexdigest()


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The runs start, start + 1 and so on, of these lengths, end to end."""
    ends = np.cumsum(lengths)
    places: Ints = np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())
    return places
