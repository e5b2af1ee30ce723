"""Similarity groups, from the grouper registered as `similarity`."""

import numpy as np

from protloc.contracts.learners import Grouper
from protloc.contracts.registry import REGISTRY
from protloc.data.arrays import Bools, Ints
from protloc.data.errors import UserError
from protloc.data.proteins import Proteins
from protloc.running.context import Context

DEFAULT_IDENTITY = 0.3


def check_identity(identity: float) -> None:
    if not 0 < identity <= 1:
        raise UserError(f"identity is a fraction above 0 and up to 1, such as 0.3; not {identity}.")


def similarity_groups(proteins: Proteins, identity: float, context: Context) -> Ints:
    """A group number for each protein, from 0 in order of appearance."""
    found = (
        proteins.identical() if identity == 1 else _grouper().groups(proteins, identity, context)
    )
    _, firsts, groups, sizes = np.unique(
        found, return_index=True, return_inverse=True, return_counts=True
    )
    if sizes.max() > max(len(proteins) / 5, 10):
        context.warn(
            f"One similarity group chains together {sizes.max():,} of the {len(proteins):,} "
            f"proteins ({proteins.ids[firsts[sizes.argmax()]]} is one), so folds will be uneven. "
            "Raise --identity, or thin that family out; protloc split lists the groups."
        )
    numbers: Ints = np.argsort(np.argsort(firsts))[groups]
    return numbers


def have_relatives(
    queries: Proteins, targets: Proteins, identity: float, context: Context
) -> Bools:
    """Which queries are at least this similar to some target."""
    if identity < 1:
        return _grouper().related(queries, targets, identity, context)
    known = set(targets.as_bytes())
    return np.array([sequence in known for sequence in queries.as_bytes()], dtype=bool)


def _grouper() -> Grouper:
    grouper = REGISTRY.plugin("similarity", "grouper")()
    assert isinstance(grouper, Grouper)
    return grouper
