"""protloc split"""

from typing import Annotated

from typer import Option

import protloc
from protloc.cli import options


def split(
    running: options.Keywords,
    inputs: options.Inputs,
    labels: options.LabelTable = None,
    label_field: options.LabelField = None,
    label_map: options.LabelMap = None,
    folds: Annotated[int, Option(metavar="N", help="The number of folds.")] = 5,
    identity: options.Identity = 0.3,
    output: options.Output = None,
) -> None:
    """Assign folds that keep similar proteins together."""
    from protloc.io.results import output_format, write_table

    files = options.files_from(inputs)
    output_format(output)
    found = protloc.split(
        files,
        labels,
        folds=folds,
        identity=identity,
        label_field=label_field,
        label_map=label_map,
        **running,
    )
    write_table(found, output)
