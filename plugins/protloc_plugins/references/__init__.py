"""Labelled proteins in which to look for a query's relatives, and the bundled ones."""

import zlib
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, Self

import attrs
import numpy as np

from protloc import Bools, Codes, Ints, Labels, Proteins, stored
from protloc.toolbox import accession, fingerprint
from protloc_plugins.similarity.packing import packed, unpacked

Bundled = Literal["swissprot-2014_01-eukaryote", "swissprot-2014_01-prokaryote"]


@stored("relatives.reference")
@attrs.frozen(eq=False)
class Reference:
    """Sequences without their first methionines, and `percents[protein, class]` from 0 to 100.

    It is as compact in memory as in a file, since a search reads the residues from its index.
    """

    class_lines: Codes
    accession_lines: Codes
    percents: Codes
    near_test: Bools
    """The proteins that are in a test set of the bundled models, or related to one that is."""
    lengths: Ints
    deflated_codes: Codes

    @classmethod
    def of(
        cls,
        proteins: Proteins,
        labels: Labels,
        percents: Codes | None = None,
        near_test: Bools | None = None,
    ) -> Self:
        """Without `percents`, each label is certain."""
        codes, lengths = packed(proteins.without_initial_met(run=True))
        # Residues hardly repeat, so looking for repeats would only make it larger and slower.
        deflate = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        return cls(
            _as_lines(list(labels.classes)),
            _as_lines([accession(name) for name in proteins.ids]),
            labels.matrix * np.uint8(100) if percents is None else percents,
            np.zeros(len(proteins), bool) if near_test is None else near_test,
            lengths,
            np.frombuffer(deflate.compress(codes.data) + deflate.flush(), np.uint8),
        )

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(_from_lines(self.class_lines))

    @cached_property
    def accessions(self) -> list[str]:
        return _from_lines(self.accession_lines)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(attrs.astuple(self))

    def proteins(self) -> Proteins:
        codes = np.frombuffer(zlib.decompress(self.deflated_codes.data), np.uint8)
        return unpacked(codes, self.lengths)

    def location(self, row: int) -> str:
        """A protein's classes from 50% up, likeliest first."""
        percents = self.percents[row].tolist()
        order = sorted(range(len(percents)), key=lambda column: -percents[column])
        return ";".join(self.classes[column] for column in order if percents[column] >= 50)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **attrs.asdict(self))


def bundled_path(name: Bundled) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


@cache
def bundled(name: Bundled) -> Reference:
    with np.load(bundled_path(name)) as arrays:
        return Reference(**arrays)


def _as_lines(names: list[str]) -> Codes:
    text = "\n".join(name.replace("\n", " ") for name in names)
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def _from_lines(lines: Codes) -> list[str]:
    return lines.tobytes().decode().split("\n")
