"""One learner for each class, against all the rest."""

import attrs
import numpy as np

from protloc import (
    Choices,
    Combiner,
    Context,
    Fitted,
    Labels,
    Learner,
    Proteins,
    Scores,
    Training,
    stored,
)


@attrs.frozen
class OneVsAll(Combiner):
    """Fits the learner once for each class, against all other proteins. The highest score wins.

    Around `tune`, each class gets its own settings. It lets any classifier take several labels a
    protein. With one label a protein, probabilities are scaled to sum to one.
    """

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        labels = training.labels

        def fit_class(column: int, context: Context) -> Fitted:
            name = labels.classes[column]
            sides = Labels.from_codes((f"not {name}", name), labels.matrix[:, column])
            return inner.part(name).fit(training.with_labels(sides), context)

        if inner.fits_classes_apart:
            apart = training.with_labels(attrs.evolve(labels, multilabel=True))
            return AgainstTheRest(labels.classes, (inner.fit(apart, context),), labels.multilabel)
        parts = context.map(fit_class, range(len(labels.classes)), "One against the rest")
        return AgainstTheRest(labels.classes, tuple(parts), labels.multilabel)


@stored("one-vs-all.against-the-rest")
@attrs.frozen(eq=False)
class AgainstTheRest(Fitted):
    """A binary learner for each class, or one that holds the machines of all."""

    classes: tuple[str, ...]
    parts: tuple[Fitted, ...]
    multilabel: bool

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        found = [part.predict(proteins, context) for part in self.parts]
        values = found[0].values
        if len(found) == len(self.classes):
            values = np.column_stack([scores.values[:, -1] for scores in found])
            values[np.isnan(values).any(axis=1)] = np.nan
        probabilities = all(scores.probabilities for scores in found)
        if probabilities and not self.multilabel:
            values = values + 1e-300
            values /= values.sum(axis=1, keepdims=True)
        return Scores.combined(values, probabilities, found)

    def choices(self) -> Choices:
        parts = zip(self.classes, self.parts, strict=False)
        return Choices(parts={name: part.choices() for name, part in parts})
