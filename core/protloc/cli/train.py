"""protloc train"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import protloc
from protloc.cli import options


def train(
    running: options.Keywords,
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A registered name or a TOML file.")],
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file.")],
    labels: options.LabelTable = None,
    label_field: options.LabelField = None,
    label_map: options.LabelMap = None,
    only: options.Only = None,
    split: options.Split = None,
    identity: options.Identity = 0.3,
    settings: options.Settings = None,
) -> None:
    """Fit a recipe and write a model file."""
    from protloc.io.overwriting import protect_all_but_models

    protect_all_but_models(output)
    files = options.files_from(inputs)
    model = protloc.train(
        recipe,
        files,
        labels,
        settings=options.settings_from(settings),
        only=only,
        label_field=label_field,
        label_map=label_map,
        split=split,
        identity=identity,
        **running,
    )
    model.save(output)
    proteins, classes = model.training["proteins"], len(model.classes)
    logging.getLogger("protloc").info(f"Wrote {output}: {proteins:,} proteins, {classes} classes.")
