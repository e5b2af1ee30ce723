"""The made-up proteins that plugins are tried on, and the search for the shortest that fails."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from random import Random

import hypothesis
import numpy as np
from hypothesis import strategies as st

from protloc.data.labels import Labels
from protloc.data.proteins import ALPHABET, Proteins
from protloc.data.training import Training
from protloc.testing.rules import BrokenRuleError
from protloc.testing.strategies import as_proteins, sequences

_EVERY_PAIR = "".join(a + b for place, a in enumerate(ALPHABET) for b in ALPHABET[place:])
EDGE_CASES = (
    *("", "A", "X", "MK", "XXXX", "WXC", "XMKTAXCDEFGHWX", "P" * 40),
    *(ALPHABET, _EVERY_PAIR + _EVERY_PAIR[::-1], "MKRLLSA" * 10 + "A" * 1200 + "DEKDEL"),
)
MATES = "MKWVTFISLLLLFSSAYSRGVFRRDTHKSEIAHRFKDLGEEHFKGLVLIAFSQYLQQCPF", "GDNXPY"
"""Two proteins to put beside the one that is tried."""

_QUIETLY = hypothesis.settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
)


@cache
def cases(count: int) -> tuple[str, ...]:
    """The edge cases, then up to `count` drawn sequences: the same ones in every run."""
    drawn = dict.fromkeys(EDGE_CASES)

    @hypothesis.settings(_QUIETLY, max_examples=max(count, 1))
    @hypothesis.given(sequences())
    def draw(text: str) -> None:
        drawn[text] = None

    draw()
    return tuple(drawn)[: len(EDGE_CASES) + count]


def try_sequences(rules: Callable[[Proteins], None], texts: Iterable[str]) -> None:
    """Raise the first rule that one of `texts` breaks, with the shortest protein that shows it."""
    found: dict[str, BrokenRuleError] = {}

    @cache
    def fails(text: str) -> bool:
        """Whether it breaks a rule: once one is broken, that same rule."""
        try:
            rules(as_proteins([text]))
        except BrokenRuleError as broken:
            if broken.rule == next(iter(found.values()), broken).rule:
                found[text] = broken
        return text in found

    for first in filter(fails, sorted(texts, key=len)):
        # Drawing anew may never meet the fault of a long edge case, but a stretch of it will.
        for strategy in (_stretches(first), sequences(max_size=min(len(first), 80))):
            with suppress(hypothesis.errors.NoSuchExample):
                hypothesis.find(strategy, fails, settings=_QUIETLY, random=Random(0))
        text = min(found, key=lambda text: (len(text), text))
        found[text].add_note(f"The shortest protein that shows it: {text or 'an empty one'}")
        raise found[text]


def _stretches(text: str) -> st.SearchStrategy[str]:
    place = st.integers(0, len(text))
    return st.builds(lambda length, end: text[max(end - length, 0) : end], place, place)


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


def residue_labels(proteins: Proteins) -> Labels:
    """Labels by residue that follow from the residue itself. An X has none."""
    kinds = np.array([*(letter in "AFILMVW" for letter in ALPHABET), -1], dtype=np.int8)
    return Labels.from_residues(("polar", "oily"), kinds[proteins.codes], proteins)
