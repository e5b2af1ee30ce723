"""A small convolutional network with attention, which reads the residues themselves."""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import Context, FittedClassifier, Floats, Training, UserError, param
from protloc_plugins.classifiers.residue_network.course import Course, Lesson
from protloc_plugins.classifiers.residue_network.fixed_length import FixedLengthNetwork
from protloc_plugins.classifiers.residue_network.layout import Stretches
from protloc_plugins.classifiers.residue_network.scoring import Networks, Output
from protloc_plugins.classifiers.residue_network.settings import Settings
from protloc_plugins.classifiers.residue_network.teaching import Recitals
from protloc_plugins.encoders.esm2 import Esm2
from protloc_plugins.esm.checkpoint import require_torch

__all__ = ["FixedLengthNetwork", "ResidueNetwork"]


@attrs.frozen
class ResidueNetwork(Settings):
    """A convolutional network over the residues, with outputs by protein and by residue.

    Filters of 9 residues are pooled over cells, which are told their distance from both ends and
    the organism, and pass through residual dilated convolutions. For outputs by protein, four
    attention heads and a maximum sum the cells up for one hidden layer, which also gets the
    features of the recipe's encoders, if it has any. For outputs by residue, the cells are spread
    over their residues again. A missing start or end is read as unknown residues. A row of weight
    0.5 is in every second pass. With a `teacher`, each cell that it reads also learns to give the
    gist of the language model's states. It is spared fragments, and rows of less than half weight.

    Training needs the extra `esm`, and uses a GPU if there is one. A long fit keeps checkpoints
    under PROTLOC_CACHE or the user's cache folder, and the same command takes it up again.
    Predicting needs neither torch nor the teacher.
    """

    multilabel: ClassVar[bool] = True
    reads_proteins: ClassVar[bool] = True
    weighs_rows: ClassVar[bool] = True
    several_outputs: ClassVar[bool] = True
    example: ClassVar[dict[str, Any]] = {
        "first": 32,
        "last": 8,
        "channels": 16,
        "dilations": [1],
        "epochs": 40,
    }

    teacher: Esm2 | None = param(None, "An `esm2` encoder, whose pools are not used.")
    probabilities: bool = param(False, "Give uncalibrated probabilities, in place of logits.")

    @property
    def gives_probabilities(self) -> bool:
        return self.probabilities

    def fit_scaled(self, values: Floats, training: Training, context: Context) -> FittedClassifier:
        require_torch("Training residue-network")
        from protloc_plugins.classifiers.residue_network.training import train

        named = {"": training.labels, **training.outputs}
        outputs = tuple(
            Output(name, len(labels.classes), labels.residues is not None, labels.multilabel)
            for name, labels in named.items()
        )
        if self.crop and not all(output.by_residue for output in outputs):
            raise UserError("A stretch may lack what a protein's label rests on. Remove 'crop'.")
        plan, teacher = attrs.evolve(self, teacher=None, probabilities=False), self.teacher
        course = Course(
            Stretches.of(training.proteins),
            values.astype(np.float32),
            training.row_weights,
            tuple(Lesson.of(one, plan.output_weights.get(n, 1), plan) for n, one in named.items()),
            Recitals.of(teacher, plan.cell, training, context) if teacher else None,
        )
        members = context.map(lambda n, inner: train(plan, course, n, inner), range(self.members))
        traits = ("organism",) if course.stretches.organisms.any() else ()
        return Networks(plan.reading, tuple(members), outputs, self.probabilities, traits)
