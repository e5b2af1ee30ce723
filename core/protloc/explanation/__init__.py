"""Which stretches of a protein, and which encoders, drove a model's call."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from protloc.contracts.registry import REGISTRY
from protloc.contracts.tracks import Annotation, Track
from protloc.data.errors import UserError, some
from protloc.data.predictions import class_column
from protloc.data.proteins import Proteins
from protloc.data.spans import Span
from protloc.explanation.calls import called_track
from protloc.explanation.decoys import encoder_effects
from protloc.explanation.evidence import Evidence, in_place_of
from protloc.explanation.masking import find_stretches, residue_effects
from protloc.explanation.naming import rows_named
from protloc.explanation.relatives import RELATIVES, with_relatives_held
from protloc.explanation.result import Explanation, Explanations
from protloc.io.sequences import as_files, read
from protloc.io.text import source_name
from protloc.model.loading import DEFAULT_MODEL, load
from protloc.model.model import Model
from protloc.running.batches import in_own_cache
from protloc.running.context import Context, open_context

__all__ = ["Annotation", "Explanation", "Explanations", "Span", "Track", "explain"]

WINDOW = 15
"""Enough to break the hydrophobic core of a signal peptide, which ten often fails to."""
LONGEST = 50_000
"""Residues in a protein to explain. Titin has about 35,000."""


def explain(
    proteins: Any,
    model: Any = DEFAULT_MODEL,
    *,
    ids: Iterable[str] | None = None,
    target: str | None = None,
    window: int = WINDOW,
    organism: str | None = None,
    max_identity: float | None = None,
    tracks: Iterable[str | Track] | None = None,
    **running: Any,
) -> Explanations:
    """One explanation a protein, of the class called or else of `target`.

    `ids` chooses proteins by their ids or genes; the organism is still judged from them all.
    `window` residues are masked at a time. `tracks` are shown beside the result: by default, all
    that are registered. `organism` and `max_identity` are as for `predict`.
    """
    options: dict[str, Any] = {
        "input": [*map(source_name, as_files(proteins))],
        "organism": organism,
    }
    options |= {"max_identity": max_identity, "target": target, "window": window}
    model, proteins = load(model).with_max_identity(max_identity), read(proteins)
    model.no_predictions(organism)
    if window < 1:
        raise UserError(f"window must be at least 1 residue, not {window}.")
    rows = rows_named(proteins, ids)
    if too_long := [
        proteins.ids[row] for row in np.compress(proteins.lengths[rows] > LONGEST, rows)
    ]:
        raise UserError(
            f"{some(too_long)} is past the limit of {LONGEST:,} residues for an explanation. "
            "Explain a part of it."
        )
    column = None if target is None else class_column(model.classes, target, "to explain")
    names = [entry.name for entry in REGISTRY.entries("track")] if tracks is None else tracks
    shown: list[Any] = [REGISTRY.plugin(t, "track")() if isinstance(t, str) else t for t in names]
    explain_one = partial(_explain_one, model, column, window, shown)
    with open_context(**running) as context:
        proteins = model.settle_organism(proteins, organism, context)
        alone = [_alone(proteins[row]) for row in rows]
        found = context.map(in_own_cache(explain_one), alone, "Explaining")
    return Explanations(model, found, options | {"seed": context.seed})


def _explain_one(
    model: Model,
    column: int | None,
    window: int,
    tracks: Iterable[Track],
    protein: Proteins,
    context: Context,
) -> Explanation:
    found = model.predict_batch(protein, context)
    if not found.called.any():
        return Explanation(protein, found)
    if "organism" in found.extras:  # a masked copy must not be judged anew
        protein = protein.with_traits(organism=found.extras["organism"])
    if column is None:
        column = int(np.where(found.called[0], found.scores[0], -np.inf).argmax())
    model = model.first_output()
    evidence = Evidence(with_relatives_held(model), context, column)
    effects = residue_effects(protein, window, evidence)
    encoders = encoder_effects(protein, evidence) if found.own_spans is None else {}
    if any(found.extras.get("relative", ())):
        alone = Evidence(model.with_max_identity(0), context, column)
        encoders[RELATIVES] = float(evidence.strength(found)[0] - alone.of(protein)[0])
    called = [called_track(spans) for spans in found.spans if spans]
    return Explanation(
        protein,
        found,
        model.classes[column],
        effects,
        find_stretches(protein, effects, evidence),
        dict(sorted(encoders.items(), key=lambda item: -abs(item[1]))),
        (*called, *(track.annotate(protein, context) for track in tracks)),
    )


def _alone(protein: Proteins) -> Proteins:
    """The protein over its own codes and no others."""
    codes = np.frombuffer(protein.as_bytes()[0], dtype=np.uint8)
    return in_place_of(protein, codes, protein.lengths)
