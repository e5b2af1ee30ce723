"""A model made of trained models, from a recipe that has nothing left to learn."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from protloc.data.errors import UserError, suggest
from protloc.data.proteins import DOMAINS
from protloc.io.toml import mistake
from protloc.learning.by_domain import ByDomain
from protloc.learning.outputs import Output, Outputs, Step, check_columns
from protloc.learning.recipe.document import as_plain_data
from protloc.model.model import Model
from protloc.running.fingerprints import fingerprint

_KEYS = ("name", "description", "organism", "output")


def assemble(document: Mapping[str, Any], load: Callable[[str], Model]) -> Model:
    """The model whose outputs are those of each [output.NAME]'s `model`, in order."""
    for key in document:
        if key not in _KEYS:
            raise mistake(key, f"'{key}' has no place in a recipe of models. {suggest(key, _KEYS)}")
    steps: list[Step] = []
    models: list[list[Model]] = []
    for name, table in document["output"].items():
        named = table.get("model") if isinstance(table, Mapping) and len(table) == 1 else None
        if isinstance(named, str):
            models.append([load(named)])
            steps += _steps(name, models[-1][0])
        elif isinstance(named, Mapping) and set(named) == set(DOMAINS):
            models.append([load(named[domain]) for domain in DOMAINS])
            steps.append(_by_domain(name, models[-1]))
        else:
            raise mistake(
                name,
                f"In a recipe of models, the output '{name}' needs only the key 'model': a name or "
                f"a path, or a table with one for each of {' and '.join(DOMAINS)}.",
            )
    judge = _judge(load(document["organism"])) if "organism" in document else None
    kinds = {"organism": "O"} if judge else {}
    everyone = [model for some in models for model in some]
    for model in everyone:
        kinds |= model.fitted.kinds if isinstance(model.fitted, Outputs) else {}
    fitted = Outputs(tuple(steps), judge, kinds)
    names = Counter(output.name for output in fitted.outputs)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise UserError(f"Two of the recipe's models have an output named '{repeated[0]}'.")
    first = fitted.outputs[0]
    check_columns(fitted.outputs)
    for output in fitted.outputs[1:]:
        if output.columns is None:
            kinds |= dict(zip(output.contents(first=False), "Of", strict=False))
    sketches = [model.sketch for model in everyone]
    return Model(
        fitted,
        first.classes,
        first.multilabel,
        all(model.probabilities for model in models[0]),
        as_plain_data(document),
        {
            "proteins": sum(model.training["proteins"] for model in models[0]),
            "classes": {
                name: sum(model.training["classes"].get(name, 0) for model in models[0])
                for name in first.classes
            },
            "fingerprint": fingerprint([model.training["fingerprint"] for model in everyone]),
            "seed": 0,
        },
        np.concatenate([model.seen for model in everyone]),
        sketch=None if any(one is None for one in sketches) else np.concatenate(sketches),
    )


def _steps(name: str, model: Model) -> Sequence[Step]:
    if isinstance(model.fitted, Outputs):
        return model.fitted.steps
    return [Step(model.fitted, (Output(name, model.classes, model.multilabel),))]


def _by_domain(name: str, models: Sequence[Model]) -> Step:
    """One step with the classes and outputs of all the models, which make their own columns."""
    if not all(model.probabilities and model.outputs[0].decoder is None for model in models):
        raise mistake(name, f"The models of '{name}' must give probabilities by protein.")
    classes = tuple(dict.fromkeys(one for model in models for one in model.classes))
    others = {o.name: attrs.evolve(o, columns={}) for model in models for o in model.outputs[1:]}
    for output in (output for model in models for output in model.outputs[1:]):
        if output.classes != others[output.name].classes:
            raise mistake(name, f"The models of '{name}' differ in the classes of '{output.name}'.")
    fitted = ByDomain(
        tuple(model.fitted for model in models),
        tuple(np.array([*map(classes.index, model.classes)]) for model in models),
        tuple(model.multilabel for model in models),
        len(classes),
    )
    return Step(fitted, (Output(name, classes, any(fitted.multilabel)), *others.values()))


def _judge(model: Model) -> Outputs:
    if set(model.classes) != set(DOMAINS) or not model.probabilities:
        raise UserError(
            f"The model for 'organism' must give the probabilities of {' and '.join(DOMAINS)}."
        )
    return Outputs(tuple(_steps("domain", model)))
