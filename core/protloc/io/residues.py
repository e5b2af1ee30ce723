"""Sequence text to residue codes."""

from collections.abc import Sequence

import numpy as np

from protloc.data import limits
from protloc.data.errors import UserError, some
from protloc.data.proteins import ALPHABET, UNKNOWN, Proteins

_STOP, _BOUNDARY = UNKNOWN + 1, UNKNOWN + 2
_CODE_OF = {
    **dict.fromkeys("XBZJ", UNKNOWN),
    **{letter: code for code, letter in enumerate(ALPHABET)},
    "U": ALPHABET.index("C"),
    "O": ALPHABET.index("K"),
    "*": _STOP,
    "\0": _BOUNDARY,
}
_CODES = bytes(_CODE_OF.get(chr(byte).upper(), 0) for byte in range(256))
_DROPPED = bytes(byte for byte in range(256) if chr(byte).upper() not in _CODE_OF)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_RUN = 2**18


def pack(sequences: Sequence[str], ids: Sequence[str] | None, name: str) -> Proteins:
    """Proteins from raw text: case is ignored, and what is no letter or stop is dropped."""
    # Runs that fit the processor's cache are coded three times as fast as one huge string.
    codes = np.empty(sum(map(len, sequences)) + len(sequences), dtype=np.uint8)
    spans, used = np.empty((2, len(sequences)), dtype=np.int64), 0
    step = max(1, _RUN * len(sequences) // max(len(codes), 1))
    for first in range(0, len(sequences), step):
        coded = _code(sequences[first : first + step], first, ids, name)
        run = np.frombuffer(coded, dtype=np.uint8)
        boundaries = np.flatnonzero(run == _BOUNDARY)
        if len(boundaries) != min(step, len(sequences) - first):
            raise UserError(f"{name} holds binary data, not sequences.")
        starts, ends = np.append(0, boundaries[:-1] + 1), boundaries
        ends = ends - (run[ends - 1] == _STOP)
        for row in np.flatnonzero(run[ends - 1] == _STOP):
            ends[row] = starts[row] + len(coded[starts[row] : ends[row]].rstrip(bytes([_STOP])))
        spans[:, first : first + step] = starts + used, ends + used
        np.minimum(run, UNKNOWN, out=codes[used : used + len(run)])
        used += len(run)
    proteins = Proteins.from_spans(codes[:used], spans[0], spans[1], ids)
    if (too_long := proteins.lengths > limits.PROTEIN_LENGTH).any():
        refuse_nucleotides(proteins, name)
        raise UserError(
            f"{name}: {some(proteins.ids[too_long].tolist())} is past the limit of "
            f"{limits.PROTEIN_LENGTH:,} residues. Check for missing '>' headers."
        )
    return proteins


def _code(sequences: Sequence[str], first: int, ids: Sequence[str] | None, name: str) -> bytes:
    """The codes of the sequences from row `first` on, each followed by a boundary."""
    text = "\0".join([*sequences, ""])
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
        letters = (one for one in set(text) if not one.isascii() and one.isalpha())
        if odd := min(letters, default=""):
            row = first + text.count("\0", 0, text.index(odd))
            owner = ids[row] if ids else f"seq{row + 1}"
            raise UserError(f"{name}: '{odd}' in {some([owner])} is not an amino acid letter.")
    return text.encode("ascii", "ignore").translate(_CODES, _DROPPED)


def refuse_nucleotides(proteins: Proteins, name: str) -> None:
    """Refuse DNA or RNA. Short peptides spelled in ACGT, and repeats of a letter or two, pass."""
    lengths = proteins.lengths
    if lengths.max(initial=0) < 30 and lengths.sum() < 2000:
        return
    counts = np.bincount(proteins.codes[:: len(proteins.codes) // 20_000 | 1], minlength=UNKNOWN)
    shares = counts[[ALPHABET.index(base) for base in "ACGTN"]] / max(counts[:UNKNOWN].sum(), 1)
    if shares.sum() >= 0.95 and np.count_nonzero(shares[:4] > 0.002) >= 3:
        raise UserError(
            f"{name} holds DNA or RNA, not protein: {shares.sum():.0%} of its letters are A, C, G, "
            "T, U or N. Translate it first."
        )
