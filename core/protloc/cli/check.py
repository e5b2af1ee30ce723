"""protloc check"""

from typing import Annotated

from typer import Argument

import protloc
from protloc.cli import options
from protloc.data.errors import UserError


def check(
    subject: Annotated[
        str, Argument(metavar="RECIPE_OR_PLUGIN", help="A registered name or a TOML file.")
    ],
    settings: options.Settings = None,
) -> None:
    """Validate a recipe, or test a plugin against its contract."""
    from protloc.contracts.registry import PLUGIN_KINDS
    from protloc.evaluation.subjects import kind_of

    registry, given = protloc.REGISTRY, options.settings_from(settings)
    named = subject.startswith(("model:", "recipe:")) or registry.find("model", subject)
    if not named and registry.is_plugin_name(subject, *PLUGIN_KINDS):
        from protloc.testing import check_plugin

        try:
            check_plugin(subject, **given)
        except AssertionError as error:
            raise UserError(str(error)) from None
        print(f"{subject}: the plugin keeps its contract.")
        return
    if kind_of(subject, "recipe") == "model":
        model = protloc.load(subject, given)
        print(f"{model.name}: a valid model ({', '.join(one.name for one in model.outputs)}).")
        return
    recipe = protloc.Recipe.load(subject, given)
    learners = [plan.recipe for plan in recipe.outputs if plan.recipe] or [recipe]
    plugins = [p for one in learners for p in (*one.encoders, one.classifier, *one.combiners)]
    decoders = [plan.output.decoder for plan in recipe.outputs]
    parts = ", ".join(registry.name_of(one) for one in (*plugins, *decoders) if one is not None)
    print(f"{recipe.name}: a valid recipe{'' if recipe.trainable else ' for encode'} ({parts}).")
