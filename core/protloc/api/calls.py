"""Encoding, training, loading and predicting.

Each function also takes the keywords `seed`, `jobs`, `progress` and `scheduler`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from protloc.data.features import Features, check_feature_size
from protloc.data.predictions import Predictions
from protloc.io.sequences import read
from protloc.learning.grouping import DEFAULT_IDENTITY, check_identity, similarity_groups
from protloc.model.fitting import fit_model, training_of
from protloc.model.loading import DEFAULT_MODEL, load
from protloc.model.model import Model
from protloc.running.batches import cut_batches, map_batches
from protloc.running.context import open_context
from protloc.running.remarks import remarks_in, warn_of


def encode(
    encoder: Any,
    proteins: Any,
    /,
    *,
    settings: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> Features:
    """Features from an encoder or a recipe. Keywords are its parameters or variables."""
    from protloc.learning.extraction import Extractor, encoding_recipe

    running = {
        k: parameters.pop(k) for k in ("seed", "jobs", "progress", "scheduler") if k in parameters
    }
    extractor = Extractor(encoding_recipe(encoder, {**(settings or {}), **parameters}))
    proteins = read(proteins)
    with open_context(**running) as context:
        batches = [proteins]
        if context.jobs > 1 and len(proteins) > 16 * extractor.batch_size:
            sample = extractor.extract(proteins[:0], context)
            if not sample.sparse:
                check_feature_size(len(proteins), len(sample.names))
            batches = list(cut_batches(batches, 8 * extractor.batch_size))
        features = Features.stack(map_batches(extractor.extract, batches, context, "Encoding"))
        warn_of(remarks_in(features.notes, proteins), context)
    return attrs.evolve(features, proteins=proteins)


def train(
    recipe: Any,
    proteins: Any,
    labels: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
    only: str | Iterable[str] | None = None,
    label_field: str | None = None,
    label_map: Any = None,
    split: str | None = None,
    identity: float = DEFAULT_IDENTITY,
    **running: Any,
) -> Model:
    """Fit a recipe: a registered name, a TOML file or a dict.

    `labels` is as for `read_labelled`. With `split`, the rows marked `test` in that column are left
    out. Inner folds keep proteins of at least this `identity` together.
    """
    from protloc.io.labelled import read_labelled
    from protloc.learning.recipe import Recipe

    loaded = Recipe.load(recipe, settings)
    loaded.learner()
    check_identity(identity)
    data = read_labelled(
        proteins,
        labels,
        label_field=label_field,
        label_map=label_map,
        only=only,
        targets=loaded.targets,
    )
    for target in loaded.targets:
        if found := data.labels if target is loaded.targets[0] else data.outputs.get(target.name):
            target.check_complete(found)
    if split is not None:
        data = data[~data.marked_test(split)]
        if data.labels.residues is None:
            data = attrs.evolve(data, labels=data.labels.select(np.flatnonzero(data.labels.counts)))
    with open_context(**running) as context:
        training = training_of(
            loaded, data, lambda: similarity_groups(data.proteins, identity, context)
        )
        return fit_model(loaded, training, context)


def predict(
    proteins: Any,
    model: Any = DEFAULT_MODEL,
    *,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Predictions:
    """`load(model, settings).predict(proteins, **options)`."""
    return load(model, settings).predict(proteins, **options)
