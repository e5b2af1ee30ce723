"""Bringing labels into the classes of a model, or of other labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from protloc.data.columns import stack_columns
from protloc.data.errors import UserError, some
from protloc.data.labels import Labels, label_key
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.data.targets import ANY_OTHER, Target
from protloc.io.labelled import Labelled
from protloc.io.locations import match_classes
from protloc.learning.outputs import Output
from protloc.model.model import Model
from protloc.running.context import Context


def targets_of(model: Model) -> tuple[Target, ...]:
    """How to read labels for a model: as its recipe did, but leaving foreign classes to be named.

    Its further outputs are tested where the labels have their columns.
    """
    first, *others = model.outputs
    tables = model.recipe.get("output", {})

    def target(output: Output) -> Target:
        table, is_first = tables.get(output.name, {}), output is first
        return Target(
            name=output.name,
            label=table.get("label", None if is_first else output.name),
            per="residue" if output.decoder else "protein",
            unknown=(*_words(table.get("unknown", ())), *(() if is_first else [ANY_OTHER])),
            classes=_groupings(model, output) if output.decoder or not is_first else {},
            optional=not is_first,
        )

    trained = [one for one in others if "model" not in tables.get(one.name, ["model"])]
    plain = not first.decoder and not {"label", "unknown"} & set(tables.get(first.name, ()))
    return () if plain and not trained else tuple(map(target, [first, *trained]))


def in_classes_of(model: Model, output: Output, labels: Labels, context: Context) -> Labels:
    """The labels under the output's names and order, followed by the classes that it lacks."""
    key = str if output.decoder else label_key
    groupings = _groupings(model, output)
    known = {key(word): name for name, words in groupings.items() for word in (*words, name)}
    other = next((name for name, words in groupings.items() if ANY_OTHER in words), None)
    meaning = {name: known.get(key(name), other) for name in labels.classes}
    strangers = [name for name, meant in meaning.items() if meant is None]
    if alike := {} if output.decoder else match_classes(strangers, output.classes):
        pairs = [f"{name} as {meant}" for name, meant in alike.items()]
        context.warn(f"Labels were read as the model's classes: {some(pairs, 30)}.")
    foreign = [name for name in strangers if name not in alike]
    if len(foreign) == len(labels.classes):
        raise UserError(
            f"No label ({some(foreign)}) is a class of the model ({some(output.classes, 13)})."
        )
    if foreign:
        context.warn(f"The model has no class {some(foreign, 30)}; those proteins count as errors.")
    classes = (*output.classes, *foreign)
    places = [classes.index(meant or alike.get(name, name)) for name, meant in meaning.items()]
    return _moved(labels, classes, places)


def with_classes(found: Predictions, classes: tuple[str, ...]) -> Predictions:
    """The predictions with further classes, which are never called."""
    padding = (0, 0), (0, len(classes) - len(found.classes))
    lowest = 0 if found.probabilities else np.nan_to_num(found.scores).min() - 1
    scores = np.pad(found.scores, padding, constant_values=lowest)
    return attrs.evolve(found, classes=classes, scores=scores, called=np.pad(found.called, padding))


def join(first: Labelled, second: Labelled) -> Labelled:
    """The rows of both, in the classes of both. The second may lack some of the outputs."""

    def both(ours: Labels, theirs: Labels | None) -> Labels:
        if theirs is None:
            matrix = np.zeros((len(second.proteins), len(ours.classes)), dtype=bool)
            blank = None if ours.residues is None else np.full(len(second.proteins.codes), -1, "i1")
            theirs = Labels(ours.classes, matrix, False, np.ones(len(matrix), bool), blank)
        key = label_key if ours.residues is None else str
        keys = [*dict.fromkeys(map(key, ours.classes + theirs.classes))]
        spelling = {key(name): name for name in theirs.classes + ours.classes}
        classes = tuple(map(spelling.__getitem__, keys))
        return Labels.concatenate(
            [
                _moved(one, classes, [keys.index(key(c)) for c in one.classes])
                for one in (ours, theirs)
            ]
        )

    proteins = first.proteins, second.proteins
    return Labelled(
        Proteins.concatenate(proteins),
        both(first.labels, second.labels),
        stack_columns([first.columns, second.columns], [*map(len, proteins)]),
        {name: both(labels, second.outputs.get(name)) for name, labels in first.outputs.items()},
        first.targets,
    )


def _moved(labels: Labels, classes: tuple[str, ...], places: Sequence[int]) -> Labels:
    """The labels with each class at its place among `classes`. Several may share one."""
    matrix = labels.matrix @ (np.array(places, dtype=int)[:, None] == np.arange(len(classes)))
    residues = labels.residues
    if residues is not None:
        residues = np.array([*places, -1], dtype=np.int8)[residues]
    return Labels(classes, matrix, labels.multilabel, labels.missing, residues)


def _groupings(model: Model, output: Output) -> Mapping[str, tuple[str, ...]]:
    """The labels that meant each class in training."""
    given = model.recipe.get("output", {}).get(output.name, {}).get("classes", {})
    return {name: _words(given.get(name, name)) for name in output.classes}


def _words(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list | tuple) else (str(value),)
