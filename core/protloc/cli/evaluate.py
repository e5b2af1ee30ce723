"""protloc evaluate"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import protloc
from protloc.cli import figures, options


def evaluate(
    running: options.Keywords,
    protocol: options.Keywords,
    predictor: Annotated[
        str,
        Argument(
            metavar="RECIPE_OR_MODEL",
            help="A file or a name; model:NAME or recipe:NAME if it is both.",
        ),
    ],
    inputs: options.Inputs,
    labels: options.LabelTable = None,
    organism: options.Organism = None,
    max_identity: options.MaxIdentity = None,
    threshold: options.Threshold = None,
    positive: options.Positive = None,
    tolerance: figures.Tolerance = None,
    site_tolerance: figures.SiteTolerance = None,
    settings: options.Settings = None,
    json: options.Json = False,
    output: options.Output = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each test protein's prediction.")
    ] = None,
    report: options.Report = None,
) -> None:
    """Cross-validate a recipe, or test a model as it is."""
    from protloc.io.results import output_format, write_table

    files = options.files_from(inputs)
    write = figures.figure_writer(lambda result: _tables(result.figures), output, json, report)
    output_format(predictions)
    result = protloc.evaluate(
        predictor,
        files,
        labels,
        settings=options.settings_from(settings),
        organism=organism,
        max_identity=max_identity,
        threshold=threshold,
        positive=positive,
        tolerance=tolerance,
        site_tolerance=site_tolerance,
        **protocol,
        **running,
    )
    if predictions:
        write_table(result.prediction_columns(), predictions)
    write(result)


def _tables(found: dict[str, Any]) -> Iterator[dict[str, list[Any]]]:
    """For each output: overall, by class, the confusion matrix, and whatever else it has."""
    from protloc.evaluation.segments import LEVELS
    from protloc.io.results import as_columns

    def single(values: dict[str, Any]) -> dict[str, Any]:
        plain = {key: one for key, one in values.items() if not isinstance(one, dict | list)}
        return {k: ("no", "yes")[v] if isinstance(v, bool) else v for k, v in plain.items()}

    def keyed(heading: str, rows: dict[str, Any]) -> list[dict[str, Any]]:
        return [{heading: name, **single(row)} for name, row in rows.items()]

    fair = single(found.get("without_relative", {}))
    overall = single(found) | {f"without_relative.{key}": value for key, value in fair.items()}
    tables = (
        [{"figure": key, "value": value} for key, value in overall.items()],
        keyed("class", found["classes"]),
        *(keyed(level, found.get(level, {})) for level in LEVELS),
        keyed("true/predicted", found["confusion"]),
        found.get("thresholds", []),
        keyed("subset", found.get("strata", {})),
    )
    yield from (as_columns(rows) for rows in tables if rows)
    for further in found.get("outputs", {}).values():
        yield from _tables(further)
