"""protloc compare"""

import logging
from typing import Annotated

from typer import Argument, Option

import protloc
from protloc.cli import figures, options


def compare(
    running: options.Keywords,
    protocol: options.Keywords,
    recipes: Annotated[
        list[str],
        Argument(metavar="RECIPE_OR_MODEL", help="Files or names; model:NAME for a model's."),
    ],
    on: Annotated[list[str], Option(metavar="INPUT", help="The proteins; repeat for more files.")],
    labels: options.LabelTable = None,
    metric: Annotated[
        str,
        Option(metavar="NAME", help="Rank by accuracy, balanced_accuracy, mcc or an F1 score."),
    ] = "accuracy",
    organism: options.Organism = None,
    max_identity: options.MaxIdentity = None,
    positive: options.Positive = None,
    tolerance: figures.Tolerance = None,
    site_tolerance: figures.SiteTolerance = None,
    settings: options.Settings = None,
    json: options.Json = False,
    output: options.Output = None,
    report: options.Report = None,
) -> None:
    """Rank recipes and models on the same folds, with a paired interval for each difference."""
    files = options.files_from(on)
    write = figures.figure_writer(lambda result: [result.columns()], output, json, report)
    result = protloc.compare(
        recipes,
        files,
        labels,
        metric=metric,
        settings=options.settings_from(settings),
        organism=organism,
        max_identity=max_identity,
        positive=positive,
        tolerance=tolerance,
        site_tolerance=site_tolerance,
        **protocol,
        **running,
    )
    logging.getLogger("protloc").info("Protocol: %s.", result.protocol)
    write(result)
