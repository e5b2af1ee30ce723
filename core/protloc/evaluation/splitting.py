"""Folds for use outside protloc."""

from typing import Any

import numpy as np

from protloc.data.errors import UserError
from protloc.data.labels import Labels
from protloc.evaluation.plan import stratified_folds
from protloc.io.labelled import read_labelled, read_own_labels
from protloc.learning.grouping import DEFAULT_IDENTITY, check_identity, similarity_groups
from protloc.running.context import open_context


def split(
    proteins: Any,
    labels: Any = None,
    *,
    folds: int = 5,
    identity: float = DEFAULT_IDENTITY,
    label_field: str | None = None,
    label_map: Any = None,
    **running: Any,
) -> dict[str, list[Any]]:
    """The columns `id`, `fold` and `group`, numbered from 1: the folds that `evaluate` uses.

    Similar proteins share a group and so a fold. With labels, each class is spread evenly.
    """
    check_identity(identity)
    if folds < 2:
        raise UserError(f"folds must be a number from 2 up, not {folds}.")
    if labels is None and label_field is None:
        proteins, names, _ = read_own_labels(proteins, None)
        labels = names if any(names) else None
    if labels is None and label_field is None:
        classes = Labels.from_codes(["all"], np.zeros(len(proteins), dtype=np.int64))
    else:
        data = read_labelled(proteins, labels, label_field=label_field, label_map=label_map)
        proteins, classes = data.proteins, data.labels
    with open_context(**running) as context:
        groups = similarity_groups(proteins, identity, context)
        numbers = stratified_folds(classes, groups, folds, context)
    return {"id": proteins.ids.tolist(), "fold": numbers.tolist(), "group": (groups + 1).tolist()}
