"""Probabilities fitted on scores from outside the training fold."""

import attrs
import numpy as np

from protloc import (
    Bools,
    Choices,
    Combiner,
    Context,
    Fitted,
    Floats,
    Learner,
    Proteins,
    Scores,
    Training,
    UserError,
    param,
    stored,
)
from protloc_plugins.kernels.probabilities import sigmoid, softmax


@attrs.frozen
class Calibrate(Combiner):
    """Turns any learner's scores into probabilities that mean what they say.

    The learner is cross-validated on folds that keep similar proteins together, and a slope and an
    intercept for each class are fitted to the held-out scores by maximum likelihood. The
    probabilities are their softmax or, with several labels a protein, the logistic function of
    each. Then the learner is fitted on all proteins. No slope is negative, and a class with few
    proteins stays near the slope of the others.
    """

    folds: int = param(5, "Inner folds.", at_least=2, at_most=1000)
    held_out: int | None = param(
        None, "Score only this many of the folds, to spare a slow learner.", at_least=1
    )

    def __attrs_post_init__(self) -> None:
        if (self.held_out or 0) > self.folds:
            raise UserError(f"'held_out' ({self.held_out}) must not pass folds ({self.folds}).")

    def gives_probabilities(self, inner: Learner) -> bool:
        return True

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        multilabel = training.labels.multilabel
        scores = inner.out_of_fold(training, self.folds, context, self.held_out)
        rows = scores.answered
        if not rows.any():
            raise UserError(
                "The learner abstained on every held-out protein, so there is nothing to "
                "calibrate. Put the fallback combiner before calibrate."
            )
        margins, truth = scores[rows].margins(multilabel), training.labels.matrix[rows]
        slopes, intercepts = fit_link(margins, truth, multilabel)
        return Calibrated(inner.fit(training, context), slopes, intercepts, multilabel)


def fit_link(margins: Floats, truth: Bools, multilabel: bool) -> tuple[Floats, Floats]:
    """The slope and intercept of each class that make `truth` likeliest."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp

    count, classes = truth.shape
    centre = margins.mean(axis=0)
    spread = float((margins - centre).std()) or 1.0
    standard = (margins - centre) / spread
    # One imagined protein of each kind, as in Platt's method, keeps a perfect learner finite.
    kinds = 2 if multilabel else classes
    targets = (count * truth + 1) / (count + kinds)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slopes, intercepts = parameters.reshape(2, classes)
        logits, deviation = standard * slopes + intercepts, slopes - slopes.mean()
        normaliser = np.logaddexp(0, logits) if multilabel else logsumexp(logits, axis=1)
        value = normaliser.sum() - (targets * logits).sum() + 2 * deviation @ deviation
        errors = (sigmoid if multilabel else softmax)(logits) - targets
        gradient = np.r_[(errors * standard).sum(axis=0) + 4 * deviation, errors.sum(axis=0)]
        return value / count, gradient / count

    bounds = [(0, None)] * classes + [(None, None)] * classes
    start = np.repeat([1.0, 0.0], classes)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    slopes, intercepts = found.x.reshape(2, classes)
    return slopes / spread, intercepts - slopes / spread * centre


@stored("calibrate.calibrated")
@attrs.frozen(eq=False)
class Calibrated(Fitted):
    """A learner whose margins, times `slopes` plus `intercepts`, are logits."""

    inner: Fitted
    slopes: Floats
    intercepts: Floats
    multilabel: bool

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        scores = self.inner.predict(proteins, context)
        logits = scores.margins(self.multilabel) * self.slopes + self.intercepts
        return Scores.combined((sigmoid if self.multilabel else softmax)(logits), True, [scores])

    def choices(self) -> Choices:
        return self.inner.choices()
