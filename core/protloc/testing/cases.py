"""The made-up proteins that plugins are tried on, and the search for the shortest that fails."""

from collections.abc import Callable
from functools import cache

import hypothesis
import numpy as np

from protloc.data.labels import Labels
from protloc.data.proteins import ALPHABET, Proteins
from protloc.data.training import Training
from protloc.testing.strategies import as_proteins, sequences

_EVERY_PAIR = "".join(a + b for place, a in enumerate(ALPHABET) for b in ALPHABET[place:])
EDGE_CASES = (
    *("", "A", "X", "MK", "XXXX", "WXC", "XMKTAXCDEFGHWX", "P" * 40),
    *(ALPHABET, _EVERY_PAIR + _EVERY_PAIR[::-1], "MKRLLSA" * 10 + "A" * 1200 + "DEKDEL"),
)

_SHRINKING_TRIES = 600


@cache
def cases(count: int) -> tuple[str, ...]:
    """The edge cases, then up to `count` drawn sequences: the same ones in every run."""
    drawn = dict.fromkeys(EDGE_CASES)

    @hypothesis.settings(
        max_examples=max(count, 1),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(sequences())
    def draw(text: str) -> None:
        drawn[text] = None

    draw()
    return tuple(drawn)[: len(EDGE_CASES) + count]


def shortest(text: str, fails: Callable[[str], bool]) -> str:
    """`text` with ever smaller stretches cut out, for as long as it still `fails`."""
    size, tries = len(text), 0
    while size and tries < _SHRINKING_TRIES:
        before, start = text, 0
        while start < len(text) and tries < _SHRINKING_TRIES:
            shorter, tries = text[:start] + text[start + size :], tries + 1
            text, start = (shorter, start) if fails(shorter) else (text, start + size)
        size = size // 2 or int(text != before)
    return text


def families(classes: int, multilabel: bool = False) -> tuple[Training, Proteins, Labels]:
    """Training proteins, queries and the queries' labels, in classes that are plainly apart.

    A class is a family with residues of its own, so that both composition and search find it.
    With `multilabel`, some proteins are fusions of two families.
    """
    random = np.random.default_rng(0)
    ancestors = [random.choice(list(own), 60) for own in ("AFILMVW", "DEHKNQR", "CGPSTYH")]

    def member(family: int) -> str:
        mutated = np.where(
            random.random(60) < 0.2, random.choice(list(ALPHABET), 60), ancestors[family]
        )
        return "".join(mutated[: random.integers(45, 61)])

    def sample(size: int) -> tuple[Proteins, Labels]:
        matrix = np.eye(classes, dtype=bool)[random.permutation(size * classes) % classes]
        if multilabel:
            matrix[::4] |= np.roll(matrix[::4], 1, axis=1)
        texts = ["".join(map(member, np.flatnonzero(row).tolist())) for row in matrix]
        return as_proteins(texts), Labels(
            ("first", "second", "third")[:classes], matrix, multilabel
        )

    return Training.of(*sample(15)), *sample(4)
