"""Cross-validating a recipe, or testing a model as it is."""

from collections.abc import Mapping
from typing import Any

from protloc.data.errors import UserError, some
from protloc.evaluation.matching import targets_of
from protloc.evaluation.protocol import Protocol
from protloc.evaluation.provenance import recording
from protloc.evaluation.result import Evaluation
from protloc.evaluation.subjects import kind_of, open_subject
from protloc.evaluation.trials import Calling, cross_validate, try_model
from protloc.learning.recipe import Recipe
from protloc.running.context import open_context


def evaluate(
    predictor: Any,
    proteins: Any,
    labels: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Evaluation:
    """Cross-validate a recipe, or test a model as it is.

    The default is 5 stratified folds that keep similar proteins together. These keywords mean what
    the options of `protloc evaluate` do: `folds`, `identity`, `random_folds`, `split`,
    `fold_column`, `test`, `test_labels`, `only`, `label_field` and `label_map`; `organism`,
    `max_identity`, `threshold`, `positive`, `tolerance` and `site_tolerance`.
    """
    given = {"labels": labels, **keywords}
    protocol, calling = Protocol.take(keywords), Calling.take(keywords)
    retraining = set(protocol.chosen) - {"--split"}
    kind = kind_of(predictor, "recipe" if retraining or "identity" in given else "model")
    with recording([(predictor, kind)], proteins, given, settings) as call:
        subject = open_subject(predictor, kind, settings)
        if kind == "model" and retraining:
            raise UserError(
                f"A model is tested as it is, so {some(sorted(retraining))} does not apply. "
                "Name its recipe to train it anew."
            )
        with open_context(**keywords) as context:
            if isinstance(subject, Recipe):
                plan = protocol.plan(*protocol.read(proteins, labels, subject.targets), context)
                result = cross_validate(subject, plan, calling, context)
            else:
                data = protocol.read(proteins, labels, targets_of(subject))
                result = try_model(
                    subject, protocol.plan_for_model(*data, context), calling, context
                )
            return call.signed(result, context)
