"""The check of any registered plugin, by name."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from protloc.contracts.encoders import Encoder, ResidueEncoder
from protloc.contracts.engines import Engine, Search
from protloc.contracts.learners import Grouper, Learner
from protloc.contracts.registry import REGISTRY
from protloc.contracts.tracks import Track
from protloc.data.proteins import ALPHABET, Proteins
from protloc.learning.recipe.plugins import create, parameters_of
from protloc.running.context import Context
from protloc.testing.cases import cases, families, try_sequences
from protloc.testing.decoders import check_decoder
from protloc.testing.encoders import check_encoder
from protloc.testing.learners import PLAIN_RECIPE, check_classifier, check_combiner
from protloc.testing.rules import reporting, require, running

_STAND_INS: dict[Any, Any] = {
    Encoder: "composition",
    ResidueEncoder: "window",
    tuple[ResidueEncoder, ...]: ["window"],
    tuple[Encoder, ...]: ["composition", "dipeptide"],
    Learner: PLAIN_RECIPE,
    tuple[Learner, ...]: [PLAIN_RECIPE],
}


def check_plugin(name: str, /, **parameters: Any) -> None:
    """Raise AssertionError unless the plugin registered as `name` keeps its kind's contract.

    A parameter that is not given comes from the class's `example`, if it has one. Plain built-ins
    stand in for the encoders or learners that it requires.
    """
    cls = REGISTRY.plugin(name)
    stand_ins = {
        key: _STAND_INS[field.type]
        for key, field in parameters_of(cls).items()
        if field.default is attrs.NOTHING and field.type in _STAND_INS
    }
    plugin = create(name, **{**stand_ins, **getattr(cls, "example", {}), **parameters})
    if plugin.kind == "engine":
        plugin.version()  # a missing program is the user's to install, and no fault of the plugin
    _CHECKS[plugin.kind](plugin)


def _check_engine(engine: Engine) -> None:
    proteins = families(2)[1][:3]
    with reporting(engine):
        hits = engine.hits(proteins, proteins, Search(), Context())
        found = np.unique(hits.queries[hits.queries == hits.targets])
        require(len(found) == len(proteins), "find each query in a database that holds it")
        profiles = dict(engine.profiles(proteins, proteins, Search(), Context()))
        for row, length in enumerate(proteins.lengths.tolist()):
            shape = getattr(profiles.get(row), "shape", None)
            rule = "give a query with hits a profile of shape (residues, 20)"
            require(shape == (length, len(ALPHABET)), rule, f"it gave {shape}")


def _check_grouper(grouper: Grouper) -> None:
    proteins = families(2)[0].proteins
    with reporting(grouper):
        groups = grouper.groups(Proteins.concatenate([proteins, proteins]), 0.9, Context())
        first, second = np.split(groups, 2)
        require(np.array_equal(first, second), "put identical sequences in one group")
        require(len(np.unique(groups)) > 1, "keep unrelated proteins apart")
        related = grouper.related(proteins, proteins, 0.9, Context())
        require(related.all(), "call a protein related to itself")


def _check_track(track: Track) -> None:
    def rules(protein: Proteins) -> None:
        if not protein.has_known_residue().all():
            return
        with running(track, protein):
            first, second = (track.annotate(protein, Context()) for _ in range(2))
        require(repr(first) == repr(second), "be deterministic")
        length = protein.lengths[0]
        require(first.values is None or len(first.values) == length, "give one value a residue")
        inside = all(1 <= span.start <= span.end <= length for span in first.spans)
        require(inside, "keep spans inside the protein, counted from 1")

    with reporting(track):
        try_sequences(rules, cases(20))


_CHECKS: dict[str, Callable[[Any], None]] = {
    "encoder": check_encoder,
    "classifier": check_classifier,
    "combiner": check_combiner,
    "decoder": check_decoder,
    "engine": _check_engine,
    "grouper": _check_grouper,
    "track": _check_track,
}
