"""Which stretches of a protein, and which encoders, drove a model's call."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from protloc.contracts.registry import REGISTRY
from protloc.contracts.tracks import Annotation, Span, Track
from protloc.data.errors import UserError, some, suggest
from protloc.data.labels import label_key
from protloc.data.proteins import Proteins
from protloc.explanation.decoys import encoder_effects
from protloc.explanation.evidence import Evidence
from protloc.explanation.masking import find_stretches, residue_effects
from protloc.explanation.result import Explanation, Explanations
from protloc.io.sequences import read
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
    target: str | None = None,
    window: int = WINDOW,
    organism: str | None = None,
    tracks: Iterable[str | Track] | None = None,
    **running: Any,
) -> Explanations:
    """One explanation a protein, of the class called or else of `target`.

    `window` residues are masked at a time. `tracks` are shown beside the result: by default, all
    that are registered.
    """
    model, proteins = load(model), read(proteins)
    if window < 1:
        raise UserError(f"window must be at least 1 residue, not {window}.")
    if (too_long := proteins.lengths > LONGEST).any():
        raise UserError(
            f"{some(proteins.ids[too_long].tolist())} is past the limit of {LONGEST:,} residues "
            "for an explanation. Explain a part of it."
        )
    column = None if target is None else _column_of(target, model)
    names = [entry.name for entry in REGISTRY.entries("track")] if tracks is None else tracks
    shown: list[Any] = [REGISTRY.plugin(t, "track")() if isinstance(t, str) else t for t in names]

    def explain_one(protein: Proteins, context: Context) -> Explanation:
        found = Evidence(model, organism, context).predict(protein)
        if not found.called.any():
            return Explanation(protein, found)
        chosen = int(found.scores[0].argmax()) if column is None else column
        evidence = Evidence(model, organism, context, chosen)
        effects = residue_effects(protein, window, evidence)
        return Explanation(
            protein,
            found,
            model.classes[chosen],
            effects,
            find_stretches(protein, effects, evidence),
            encoder_effects(protein, evidence),
            tuple(track.annotate(protein, context) for track in shown),
        )

    alone = [_alone(proteins[row]) for row in range(len(proteins))]
    with open_context(**running) as context:
        return Explanations(model, context.map(in_own_cache(explain_one), alone, "Explaining"))


def _alone(protein: Proteins) -> Proteins:
    """The protein over its own codes and no others."""
    codes = np.frombuffer(protein.as_bytes()[0], dtype=np.uint8)
    return Proteins.from_lengths(codes, protein.lengths, protein.ids.tolist())


def _column_of(target: str, model: Model) -> int:
    keys = [label_key(name) for name in model.classes]
    if label_key(target) not in keys:
        raise UserError(f"The model has no class '{target}'. {suggest(target, model.classes)}")
    return keys.index(label_key(target))
