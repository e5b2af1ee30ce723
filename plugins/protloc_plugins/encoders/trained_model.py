"""A trained model's answers, as features for another."""

import attrs
import numpy as np

from protloc import Context, Encoder, Features, Model, Proteins, param


@attrs.frozen
class ModelScores(Encoder):
    """The scores of a trained model: one feature for each class of each of its outputs.

    Probabilities enter as log-odds, and are 0 where the model abstains. A few hundred labelled
    proteins can so build on all that the model learned, under classes of their own. A model that
    is trained with this encoder holds a copy of the other.
    """

    example = {"model": "secretory"}  # noqa: RUF012

    model: Model = param(doc="A bundled model's name, or a model file.")

    def encode(self, proteins: Proteins, context: Context) -> Features:
        first = self.model.score(proteins, context)
        outputs = self.model.outputs
        found = [first, *(first.outputs[output.name] for output in outputs[1:])]
        values = np.hstack([scores.margins(multilabel=True) for scores in found])
        names = [f"{output.name}.{name}" for output in outputs for name in output.classes]
        return Features(np.nan_to_num(values), names, first.notes)
