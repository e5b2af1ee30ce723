"""The [output.NAME] tables of a recipe."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import attrs

from protloc.contracts.decoders import Decoder
from protloc.contracts.learners import RecipeParts
from protloc.contracts.plugin import Plugin
from protloc.contracts.registry import REGISTRY
from protloc.data.errors import UserError, suggest
from protloc.data.targets import Target
from protloc.io.toml import RecipeError, mistake
from protloc.learning.output_learner import OutputPlan
from protloc.learning.outputs import Output, check_columns
from protloc.learning.recipe.plugins import build_plugin, from_table
from protloc.learning.recipe.settings import check_size, substitute

LEARNER_KEYS = ("encoder", "classifier", "combiner")


@attrs.frozen(kw_only=True)
class OutputTable:
    """The keys of an output, beside those of a learner. docs/outputs.md describes them."""

    label: str | None = None
    per: Literal["protein", "residue"] = "protein"
    unknown: tuple[str, ...] = ()
    classes: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    optional: bool = False
    learned_with: str | None = None
    decoder: Decoder | None = None
    only: dict[str, tuple[dict[str, tuple[bool | str, ...]], ...]] = attrs.field(factory=dict)
    columns: dict[str, str | dict[str, str]] | None = None


def plan_outputs(
    document: Mapping[str, Any], build: Callable[[Mapping[str, Any]], RecipeParts]
) -> tuple[OutputPlan, ...]:
    """The outputs in order. `build` makes and checks the recipe of one."""
    shared = {key: document[key] for key in ("name", "vars", *LEARNER_KEYS) if key in document}
    plans: dict[str, OutputPlan] = {}
    joint = None
    for name, given in document.get("output", {}).items():
        if not isinstance(given, Mapping):
            raise mistake(name, f"'{name}' must be a table: write [output.{name}].")
        own = {key: value for key, value in given.items() if key in LEARNER_KEYS}
        rest = {key: value for key, value in given.items() if key not in own}
        check_size(rest := substitute(rest, document.get("vars", {})))
        table = from_table(rest, OutputTable, f"the output '{name}'", name)
        try:
            leader = table.learned_with or (None if own else joint)
            if table.learned_with:
                _check_leader(table.learned_with, plans, own)
            recipe = None if leader else build(shared | own)
            plans[name] = _plan(str(name), table, recipe, leader, first=not plans)
        except RecipeError:
            raise
        except UserError as error:
            raise mistake(name, f"In the output '{name}': {error}") from None
        if recipe and not own and not recipe.combiners and _learns_several(recipe):
            joint = name
    if plans:
        check_columns([plan.output for plan in plans.values()])
    return tuple(plans.values())


def _plan(
    name: str, table: OutputTable, recipe: RecipeParts | None, leader: str | None, first: bool
) -> OutputPlan:
    by_residue = table.per == "residue"
    if table.decoder and not by_residue:
        raise UserError('A decoder needs per = "residue".')
    if table.only and by_residue:
        raise UserError("'only' is for labels by protein. Put such rules in the decoder's grammar.")
    if recipe:
        check_rows(recipe, by_residue)
    target = Target(
        name=name,
        label=table.label or (None if first else name),
        per=table.per,
        unknown=table.unknown,
        classes=table.classes,
        optional=table.optional and not first,
    )
    decoder = (table.decoder or build_plugin("viterbi", Decoder)) if by_residue else None  # type: ignore[type-abstract]
    output = Output(name, tuple(table.classes), False, decoder, table.only, table.columns)
    if output.classes:
        output.check()
    return OutputPlan(target, output, recipe, leader and str(leader))


def check_rows(recipe: RecipeParts, by_residue: bool) -> None:
    """Refuse a plugin that cannot serve labels by residue, or by protein."""
    if _learns_several(recipe):
        if by_residue and recipe.combiners:
            raise UserError(
                f"'{REGISTRY.name_of(recipe.classifier)}' learns residues from whole proteins, so "
                f"'{REGISTRY.name_of(recipe.combiners[0])}' cannot wrap it. Set combiner = []."
            )
        by_residue = False
    plugins: list[Plugin] = [*recipe.encoders, *recipe.combiners]
    for plugin in (*plugins, *filter(None, [recipe.classifier])):
        name = REGISTRY.name_of(plugin)
        if plugin.by_residue and not by_residue:
            raise UserError(
                f"'{name}' gives a row for each residue, and this learner needs one for each "
                "protein. Put it inside the encoder 'pool', or learn labels by residue: "
                'per = "residue" in an [output.NAME].'
            )
        whole = plugin.by_residue is False or getattr(plugin, "reads_proteins", False)
        if by_residue and whole:
            raise UserError(
                f"'{name}' works on whole proteins, so it cannot learn labels by residue. Use an "
                "encoder such as 'window' with 'logistic', or 'residue-network'."
            )
        for member in getattr(plugin, "learners", ()) if by_residue else ():
            check_rows(member.recipe, by_residue)


def _learns_several(recipe: RecipeParts) -> bool:
    return recipe.classifier is not None and recipe.classifier.several_outputs


def _check_leader(name: str, plans: Mapping[str, OutputPlan], own: Mapping[str, Any]) -> None:
    if own:
        raise UserError(
            f"It is learned with '{name}', so it cannot have its own {next(iter(own))}."
        )
    if name not in plans:
        raise UserError(f"No earlier output '{name}' to be learned with. {suggest(name, plans)}")
    recipe = plans[name].recipe
    while (
        recipe
        and not recipe.classifier
        and (members := getattr(recipe.combiners[0], "learners", ()))
    ):
        recipe = members[0].recipe
    if recipe is None or not _learns_several(recipe):
        raise UserError(
            f"'{name}' has no classifier that learns several outputs, such as 'residue-network'."
        )
