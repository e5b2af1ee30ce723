"""A recipe: data that names plugins and their parameters."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import attrs

from protloc.contracts.encoders import Encoder
from protloc.contracts.learners import Classifier, Combiner, Ensemble, Learner
from protloc.contracts.plugin import Plugin
from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import parts_of
from protloc.data.errors import UserError
from protloc.data.proteins import Proteins
from protloc.data.targets import Target
from protloc.io.toml import RecipeError, Written, mistake, read_toml
from protloc.learning.learner import RecipeLearner
from protloc.learning.output_learner import OutputPlan, OutputsLearner
from protloc.learning.recipe.document import as_plain_data, check_layout, is_of_models, nested
from protloc.learning.recipe.outputs import check_rows, plan_outputs
from protloc.learning.recipe.plugins import build_plugin, parameters_of, read_fields_with
from protloc.learning.recipe.settings import apply_settings, check_size, substitute
from protloc.running.context import log


@attrs.frozen(eq=False)
class Recipe:
    """A validated recipe: its plugins, and the document that they were built from."""

    document: Mapping[str, Any]
    encoders: tuple[Encoder, ...]
    classifier: Classifier | None
    combiners: tuple[Combiner, ...]
    outputs: tuple[OutputPlan, ...] = ()

    @classmethod
    def load(cls, source: Any, settings: Mapping[str, Any] | None = None) -> Self:
        """From a registered name, a TOML file's path or a dict, with `settings` as for --set."""
        if isinstance(source, cls):
            document = source.document
        elif isinstance(source, Mapping):
            document = source
        else:
            folder = source.folder if isinstance(source, Written) else None
            source = source.removeprefix("recipe:") if isinstance(source, str) else source
            if folder and not REGISTRY.find("recipe", source):
                source = folder / source
            path = REGISTRY.file("recipe", source)
            document = {"name": path.stem, **read_toml(path)}
        if is_of_models(document):
            raise UserError(
                f"'{document.get('name', 'recipe')}' is made of trained models, so it has nothing "
                "to learn. Use it as a model, or train the recipes of its parts."
            )
        check_layout(document)
        with nested() as outermost:
            recipe = cls._build(apply_settings(document, settings or {}))
            check_layout(recipe.document)
            if not recipe.outputs:
                recipe._check_learner()
        if outermost and recipe.trainable and not recipe.outputs:  # a member has its owner's rows
            check_rows(recipe, by_residue=False)
        for learner in recipe._learners:
            for encoder in parts_of(learner.encoders):
                if isinstance(encoder, Plugin):
                    encoder.check_within(learner)
        for combiner in (one for part in recipe._learners for one in part.combiners):
            for key in set(combiner.overrides) & {k.removeprefix("vars.") for k in settings or ()}:
                name = REGISTRY.name_of(combiner)
                log.warning("The combiner '%s' chooses '%s', so your value is replaced.", name, key)
        return recipe

    @property
    def name(self) -> str:
        return str(self.document.get("name", "recipe"))

    @property
    def description(self) -> str:
        return str(self.document.get("description", ""))

    @property
    def trim_initial_met(self) -> bool | Literal["all"]:
        trim: bool | Literal["all"] = self.document.get("trim_initial_met", False)
        return trim

    @property
    def trainable(self) -> bool:
        """Whether it predicts, rather than only encodes."""
        return self.classifier is not None or bool(self.combiners or self.outputs)

    @property
    def targets(self) -> tuple[Target, ...]:
        """The labels that its outputs need, if it declares any."""
        return tuple(plan.target for plan in self.outputs)

    @property
    def _learners(self) -> list[Any]:
        return [plan.recipe for plan in self.outputs if plan.recipe] or [self]

    def trim(self, proteins: Proteins) -> Proteins:
        """The proteins as this recipe's encoders see them."""
        trim = self.trim_initial_met
        return proteins.without_initial_met(trim == "all") if trim else proteins

    def learner(self) -> Learner:
        if not self.trainable:
            raise UserError(f"The recipe '{self.name}' only encodes. Add a [classifier] to it.")
        if self.outputs:
            return OutputsLearner(self, len(self.combiners), plans=self.outputs)
        return RecipeLearner(self, len(self.combiners))

    def override(self, settings: Mapping[str, Any], depth: int | None = None) -> Self:
        """The recipe with other settings; with `depth`, only what that many combiners wrap."""
        document = dict(self.document)
        if depth is not None:
            document.update(combiner=document.get("combiner", [])[:depth], trim_initial_met=False)
        return self._build(apply_settings(document, settings))

    def resolved(self) -> dict[str, Any]:
        """The document as plain data, with defaults written out and named learners inlined."""

        def complete(given: Any, plugin: Any) -> dict[str, Any]:
            table: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {"use": given}
            table["use"] = REGISTRY.name_of(plugin)
            for name in parameters_of(type(plugin)):
                value = getattr(plugin, name, None)
                if name == "learners":
                    inline = table[name] if isinstance(table.get(name), list) else []
                    table[name] = [
                        inline[n]
                        if inline and isinstance(inline[n], dict)
                        else one.recipe.resolved()
                        for n, one in enumerate(value or ())
                    ]
                elif _is_simple(value):
                    table.setdefault(name, value)
            return table

        document = dict(self.document)
        for key, plugins in (("encoder", self.encoders), ("combiner", self.combiners)):
            if plugins:
                document[key] = list(map(complete, document[key], plugins))
        if self.classifier is not None:
            document["classifier"] = complete(document["classifier"], self.classifier)
        plain: dict[str, Any] = as_plain_data(document)
        for plan in self.outputs:
            table = plain["output"][plan.target.name]
            if plan.recipe:
                table |= {key: item for key, item in plan.recipe.resolved().items() if key in table}
        return plain

    @classmethod
    def _build(cls, document: Mapping[str, Any]) -> Self:
        variables = document.get("vars", {})

        def build(key: str, kind: Any) -> tuple[Any, ...]:
            tables = document.get(key, [])
            tables = tables if isinstance(tables, list) else [tables]
            check_size(tables := substitute(tables, variables))
            return tuple(build_plugin(table, kind) for table in tables)

        encoders, classifiers = build("encoder", Encoder), build("classifier", Classifier)
        parts = encoders, next(iter(classifiers), None), build("combiner", Combiner)
        return cls(document, *parts, plan_outputs(document, cls._of_output))

    @classmethod
    def _of_output(cls, document: Mapping[str, Any]) -> Self:
        check_layout(document)
        recipe = cls._build(document)
        recipe._check_learner()
        recipe.learner()
        return recipe

    def _check_learner(self) -> None:
        about = f"The recipe '{self.name}'"
        if self.classifier is None:
            ensemble = bool(self.combiners) and isinstance(self.combiners[0], Ensemble)
            if self.combiners and (self.encoders or not ensemble):
                raise UserError(f"{about} has a combiner but no [classifier] for it to wrap.")
            if not self.combiners and not self.encoders:
                raise UserError(f"{about} is empty. Print one to copy with: protloc recipes NAME")
        elif not self.encoders and not self.classifier.reads_proteins:
            raise UserError(f"{about} has a classifier but no [[encoder]] to feed it.")
        for depth, combiner in enumerate(self.combiners):
            try:
                combiner.check(RecipeLearner(self, depth))
            except RecipeError:
                raise
            except UserError as error:
                table = self.document["combiner"][depth]
                raise mistake(
                    table["use"] if isinstance(table, dict) else table, str(error)
                ) from None


def _member(source: Any) -> Learner:
    """The learner of an ensemble's member: a recipe, or a trained model."""
    name = str(source) if isinstance(source, str | Path) else ""
    both = REGISTRY.find("model", name) and REGISTRY.find("recipe", name)
    if both:
        log.info("Using the recipe '%s'. For the trained model, write model:%s.", name, name)
    elif name.startswith("model:") or name.endswith(".protloc") or REGISTRY.find("model", name):
        source = {"name": name, "classifier": {"use": "trained", "model": source}}
    return Recipe.load(source).learner()


read_fields_with(Learner, _member)


def _is_simple(value: Any) -> bool:
    items = value if isinstance(value, tuple) else (value,)
    return all(isinstance(item, bool | int | float | str | Path) for item in items)
