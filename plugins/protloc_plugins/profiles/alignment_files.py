"""Multiple alignments in A3M, aligned FASTA (or A2M) and Stockholm."""

import re
import string
from pathlib import Path

import attrs
import numpy as np

from protloc import Codes, Profile, UserError
from protloc.toolbox import read_text, some
from protloc_plugins.profiles.log_odds import (
    GAP,
    aligned_codes,
    alignment_profile,
    single_sequence_profile,
)
from protloc_plugins.profiles.residue_matching import locate

_ANNOTATION = re.compile(r"(ss|sa)_(pred|conf|dssp)$|aa_(pred|dssp)$")  # HH-suite's extra records
_NO_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_NOT_ALIGNED_TEXT = re.compile(r"[^A-Za-z*.~_-]")


@attrs.frozen(eq=False)
class MultipleAlignment:
    """Each sequence as written, and the codes of shape (sequences, columns) that line up."""

    rows: list[str]
    columns: Codes

    @property
    def residues(self) -> Codes:
        """The first sequence, which is the query where there is one."""
        return _ungapped(self.rows[0])

    def profile_of(self, protein: Codes) -> Profile | None:
        """The profile along the first sequence that is this protein, if one is."""
        for row, aligned in zip(self.rows, self.columns, strict=True):
            residues = _ungapped(row)
            if (first := locate(protein, residues)) is not None:
                # In A3M, a residue that is inserted has no column.
                inserted = len(row) != len(aligned)
                placed = [not (inserted and c.islower()) for c in row if c not in "-.~_"]
                scores = single_sequence_profile(residues)
                scores[np.array(placed, bool)] = alignment_profile(self.columns[:, aligned != GAP])
                return scores[first:]
        return None


def _ungapped(row: str) -> Codes:
    codes = aligned_codes(row)
    residues: Codes = codes[codes != GAP]
    return residues


def read_alignment(path: Path) -> MultipleAlignment:
    return parse_alignment(read_text(path), str(path))


def parse_alignment(text: str, name: str) -> MultipleAlignment:
    """The format is told from the content. Rows of unequal length are A3M's."""
    stockholm = text.lstrip().startswith("# STOCKHOLM")
    records = _stockholm(text, name) if stockholm else _fasta(text)
    if not records:
        raise UserError(f"{name} holds no alignment in A3M, aligned FASTA or Stockholm format.")
    for id, row in records:
        if odd := _NOT_ALIGNED_TEXT.search(row):
            raise UserError(f"{name}: {odd[0]!r} in {some([id])} is neither a residue nor a gap.")
    aligned = rows = [row for _, row in records]
    if not stockholm and len(set(map(len, rows))) > 1:
        aligned = [row.translate(_NO_INSERTIONS) for row in rows]
    width = len(aligned[0])
    for (id, _), row in zip(records, aligned, strict=True):
        if len(row) != width or not width:
            raise UserError(
                f"{name}: {some([id])} has {len(row):,} columns and the first sequence {width:,}. "
                "The file is cut off, or its sequences are not aligned."
            )
    return MultipleAlignment(rows, aligned_codes("".join(aligned)).reshape(len(rows), width))


def _fasta(text: str) -> list[tuple[str, str]]:
    records = []
    for record in f"\n{text}".split("\n>")[1:]:
        header, *lines = record.split("\n")
        id = "".join(header.split()[:1])
        if not _ANNOTATION.match(id):
            row = "".join(word for line in lines if line[:1] != "#" for word in line.split())
            records.append((id, row.removesuffix("*")))
    return records


def _stockholm(text: str, name: str) -> list[tuple[str, str]]:
    body, end, rest = text.partition("\n//")
    if not end:
        raise UserError(f"{name} is cut off: a Stockholm alignment ends with a line of //.")
    if rest.strip():
        raise UserError(f"{name} holds several alignments. Put each in a file of its own.")
    blocks: dict[str, list[str]] = {}
    for words in map(str.split, body.split("\n")):
        if words and not words[0].startswith("#"):
            blocks.setdefault(words[0], []).extend(words[1:])
    return [(id, "".join(parts)) for id, parts in blocks.items()]
