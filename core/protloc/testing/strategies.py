"""Hypothesis strategies for sequences, packed proteins and profiles."""

import zlib
from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st

from protloc.contracts.engines import Profile
from protloc.data.proteins import ALPHABET, Proteins

LETTERS = ALPHABET + "X"


def as_proteins(texts: Sequence[str]) -> Proteins:
    """Proteins from capital residues and X, end to end. Equal sequences get equal ids.

    Unlike `protloc.read`, it never takes a run of A, C, G and T for DNA.
    """
    codes = np.array([LETTERS.index(letter) for text in texts for letter in text], dtype=np.uint8)
    ids = [f"made-up-{zlib.crc32(text.encode()):08x}" for text in texts]
    return Proteins.from_lengths(codes, np.array([len(text) for text in texts], dtype=int), ids)


def sequences(
    min_size: int = 0, max_size: int = 80, unknown: bool = True
) -> st.SearchStrategy[str]:
    """Sequences, some in all the residues and some in a few. With `unknown`, X is among them."""
    letters = LETTERS if unknown else ALPHABET
    few = st.text(letters, min_size=1, max_size=3)
    # Hypothesis favours short text, and most faults of a descriptor need a few dozen residues.
    least = st.just(min_size) | st.integers(min_size, max_size)
    return st.tuples(st.just(letters) | few, least).flatmap(
        lambda drawn: st.text(drawn[0], min_size=drawn[1], max_size=max_size)
    )


def proteins(
    each: st.SearchStrategy[str] | None = None, min_size: int = 0, max_size: int = 6
) -> st.SearchStrategy[Proteins]:
    """Batches of packed proteins, drawn from `each` or else from `sequences()`."""
    each = sequences() if each is None else each
    return st.lists(each, min_size=min_size, max_size=max_size).map(as_proteins)


def profiles(each: st.SearchStrategy[str] | None = None) -> st.SearchStrategy[tuple[str, Profile]]:
    """A sequence with a PSSM for it: log-odds from -16 to 15, of shape (residues, 20)."""

    def with_profile(text: str) -> st.SearchStrategy[tuple[str, Profile]]:
        size = len(text) * len(ALPHABET)
        cells = st.binary(min_size=size, max_size=size).map(lambda b: np.frombuffer(b, np.int8))
        return cells.map(lambda cell: (text, (cell >> 3).reshape(len(text), len(ALPHABET))))

    return (sequences(1, 40) if each is None else each).flatmap(with_profile)
