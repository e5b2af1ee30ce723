"""Each protein comes with a near copy, so that any leak across folds would score near 1."""

import shutil

import numpy as np
import pytest

import protloc
from protloc.data.targets import Target
from protloc.io.labelled import Labelled
from protloc.toolbox import roc_area
from tiny_esm import write_checkpoint

TESTED_APART = {"pslip", "pslip-vote", "aaindexloc"}
NETWORKS = {
    *("eukaryote", "eukaryote-accurate", "prokaryote", "location-network", "esm2-svm"),
    *("esm2-network", "organism", "signals", "topology"),
}
OTHERS = {entry.name for entry in protloc.REGISTRY.entries("recipe")} - NETWORKS - TESTED_APART

SMALL_NETWORK = {"channels": 16, "residue_channels": 16, "dilations": [1], "members": 1}
QUICK_LEARNING = {"epochs": 15, "batch": 16, "mutation": 0, "dropout": 0, "learning_rate": 0.01}


def with_copies(labelled, count):
    originals = [sequence[:80] for sequence in labelled.proteins.sequences()[:count]]
    sides = np.random.default_rng(0).permutation(count) % 2
    return originals + [sequence[:-1] for sequence in originals], np.tile(sides, 2)


@pytest.mark.parametrize("recipe", sorted(OTHERS - {"auto"}))
def test_shuffled_labels_give_chance(labelled, recipe):
    if recipe == "srtpred-blast" and not shutil.which("blastp"):
        pytest.skip("needs BLAST+")
    proteins, sides = with_copies(labelled, 60)
    assert (
        protloc.evaluate(recipe, proteins, [*map("ab".__getitem__, sides)], folds=2).accuracy < 0.7
    )


def shrunk(part, checkpoint):
    """A recipe with the same parts, each small, that searches only its training proteins."""
    if not isinstance(part, dict):
        return [shrunk(one, checkpoint) for one in part] if isinstance(part, list) else part
    table = {key: shrunk(value, checkpoint) for key, value in part.items()}
    table.pop("only", None)  # its rules name other classes, and would hide what was memorised
    table |= {key: small for key, small in (("folds", 3), ("held_out", 1)) if key in table}
    if table.get("use") == "residue-network":
        table |= SMALL_NETWORK | QUICK_LEARNING
    if table.get("use") in ("esm2", "esm2-states"):
        table = {"use": table["use"], "checkpoint": str(checkpoint)}
    return table | ({"reference": "training"} if "reference" in table else {})


@pytest.mark.parametrize("name", sorted(NETWORKS))
def test_shuffled_labels_give_chance_in_every_output_of_a_network(labelled, name, tmp_path):
    write_checkpoint(tmp_path)
    recipe = protloc.Recipe.load(shrunk(protloc.Recipe.load(name).resolved(), tmp_path))
    sequences, sides = with_copies(labelled, 160)
    proteins, labels = protloc.read(sequences), {}
    for target in recipe.targets or [Target(name="label")]:
        cells = [[*target.classes, "a", "b"][side] for side in sides]
        if target.by_residue:
            cells = [[cell] * len(text) for cell, text in zip(cells, sequences, strict=True)]
        labels[target.name] = target.labels(cells, proteins)
    data = Labelled(proteins, labels.pop(next(iter(labels))), {}, labels, recipe.targets)
    result = protloc.evaluate(recipe, data, folds=2, jobs=1)
    assert set(result.outputs) == set(labels)
    for found in (one.predictions for one in (result, *result.outputs.values())):
        scores = found.scores
        if found.residues is not None:  # before a grammar, which would hide what was memorised
            scores = np.array([residues.mean(axis=0) for residues in found.residues])
        assert roc_area(sides == 1, scores[:, 1] - scores[:, 0]) < 0.68
