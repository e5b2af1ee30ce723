"""The innermost learner: encoders, then a classifier."""

from collections.abc import Sequence

import attrs

from protloc.contracts.encoders import Encoder
from protloc.contracts.learners import Classifier, Fitted, FittedClassifier
from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import stored
from protloc.data.errors import UserError
from protloc.data.notes import merge_notes
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.learning.encoding import fit_encoders, run_encoders
from protloc.running.context import Context
from protloc.running.remarks import without_advice


@stored("core.pipeline")
@attrs.frozen(eq=False)
class Pipeline(Fitted):
    """Fitted encoders, which make `width` features, and the classifier that scores them."""

    encoders: tuple[Encoder, ...]
    width: int
    classifier: FittedClassifier

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        features = run_encoders(self.encoders, proteins, context)
        features.require_width(self.width, "The model")
        scores = self.classifier.score(features, context)
        if features.notes or features.columns:
            notes, columns = (
                merge_notes(without_advice(features.notes), scores.notes),
                dict(features.columns),
            )
            return attrs.evolve(scores, notes=notes, columns=columns | dict(scores.columns))
        return scores


def fit_pipeline(
    encoders: Sequence[Encoder], classifier: Classifier, training: Training, context: Context
) -> Pipeline:
    if training.labels.multilabel and not classifier.multilabel:
        raise UserError(
            f"Some proteins have several labels (a;b), but '{REGISTRY.name_of(classifier)}' takes "
            "one a protein. Add the one-vs-all combiner to the recipe."
        )
    if training.weights is not None and not classifier.weighs_rows:
        raise UserError(f"'{REGISTRY.name_of(classifier)}' cannot give proteins different weights.")
    fitted, features = fit_encoders(encoders, training, context)
    return Pipeline(fitted, len(features.names), classifier.fit(features, training, context))
