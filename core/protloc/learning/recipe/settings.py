"""Variables in a recipe, and overriding them and other values."""

import re
from collections.abc import Mapping
from typing import Any

from protloc.contracts.registry import REGISTRY
from protloc.data import limits
from protloc.data.errors import suggest
from protloc.io.toml import RecipeError, mistake, written

_SECTIONS = ("encoder", "classifier", "combiner", "output", "trim_initial_met", "weight", "traits")


def substitute(value: Any, variables: Mapping[str, Any]) -> Any:
    """`value` with each '$name' replaced. Inline learners inherit the variables instead."""
    if isinstance(value, dict):
        return {
            key: _inherit(item, variables) if key == "learners" else substitute(item, variables)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [substitute(item, variables) for item in value]
    if isinstance(value, str) and re.fullmatch(r"\$[\w-]+", value):
        if value[1:] not in variables:
            raise mistake(value, f"{value} is not in [vars]. {suggest(value[1:], variables)}")
        return variables[value[1:]]
    return value


def _inherit(learners: Any, variables: Mapping[str, Any]) -> Any:
    if isinstance(learners, list):
        return [_inherit(learner, variables) for learner in learners]
    if isinstance(learners, dict) and isinstance(own := learners.get("vars", {}), dict):
        return {**learners, "vars": {**variables, **substitute(own, variables)}}
    return substitute(learners, variables)


def check_size(value: Any) -> None:
    """Variables that hold variables can multiply a small file into billions of values."""
    waiting, count = [value], 0
    while waiting:
        if isinstance(node := waiting.pop(), dict | list):
            waiting += node.values() if isinstance(node, dict) else node
            if (count := count + len(node)) > limits.RECIPE_BYTES:
                raise RecipeError(
                    "With its variables filled in, the recipe is past the limit of "
                    f"{limits.RECIPE_BYTES:,} values."
                )


def apply_settings(document: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `document` with new values for variables and dotted paths."""
    changed = dict(document)
    variables = document.get("vars", {})
    for key, value in settings.items():
        name = key.removeprefix("vars.")
        steps = ["vars", name] if name in variables else key.split(".")
        if name not in variables and steps[0] not in _SECTIONS:
            advice = suggest(name, [*variables, *_paths(document)])
            raise mistake(key, f"'{key}' is neither a variable nor a path in the recipe. {advice}")
        changed = _replace(changed, steps, value, key)
    return changed


def _paths(document: Mapping[str, Any]) -> list[str]:
    classifier = document.get("classifier")
    return [f"classifier.{key}" for key in classifier] if isinstance(classifier, dict) else []


def _replace(node: Any, steps: list[str], value: Any, key: str) -> Any:
    if not steps:
        return value
    step, *rest = steps
    if isinstance(node, str) and REGISTRY.find("plugin", node):
        node = {"use": node}
    if isinstance(node, dict):
        if rest and step not in node:
            raise mistake(key, f"'{key}' leads nowhere: there is no '{step}' to change.")
        replaced = _replace(node.get(step), rest, value, key)
        marked = written(step, getattr(key, "place", ""))
        return {marked if name == step else name: item for name, item in node.items()} | {
            marked: replaced
        }
    if not isinstance(node, list):
        raise mistake(key, f"'{key}' leads nowhere: '{step}' is not inside a table.")
    uses = [item.get("use") if isinstance(item, dict) else item for item in node]
    if step.isdecimal() and 1 <= int(step) <= len(node):
        place = int(step) - 1
    elif uses.count(step) == 1:
        place = uses.index(step)
    elif len(node) == 1:
        place, rest = 0, steps
    else:
        names = [str(use) if uses.count(use) == 1 else str(n) for n, use in enumerate(uses, 1)]
        raise mistake(key, f"'{key}' must say which one, by name or number: {', '.join(names)}.")
    return [*node[:place], _replace(node[place], rest, value, key), *node[place + 1 :]]
