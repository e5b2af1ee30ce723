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

    registry, given = protloc.REGISTRY, options.settings_from(settings)
    if registry.is_plugin_name(subject, *PLUGIN_KINDS):
        from protloc.testing import check_plugin

        try:
            check_plugin(subject, **given)
        except AssertionError as error:
            raise UserError(str(error)) from None
        print(f"{subject}: the plugin keeps its contract.")
        return
    recipe = protloc.Recipe.load(subject, given)
    classifiers = [] if recipe.classifier is None else [recipe.classifier]
    parts = ", ".join(map(registry.name_of, [*recipe.encoders, *classifiers, *recipe.combiners]))
    print(f"{recipe.name}: a valid recipe{'' if recipe.trainable else ' for encode'} ({parts}).")
