"""protloc encode"""

from typing import Annotated

from typer import Argument

import protloc
from protloc.cli import options


def encode(
    running: options.Keywords,
    encoder: Annotated[
        str, Argument(metavar="ENCODER_OR_RECIPE", help="A registered name or a TOML file.")
    ],
    inputs: options.Inputs,
    output: options.Output = None,
    settings: options.Settings = None,
    labels: options.LabelTable = None,
    label_map: options.LabelMap = None,
    resume: options.Resume = False,
) -> None:
    """Write features: .tsv, .csv, .svmlight, .libsvm, .npz or .parquet."""
    protloc.encode_file(
        encoder,
        options.files_from(inputs),
        output,
        settings=options.settings_from(settings),
        labels=labels,
        label_map=label_map,
        resume=resume,
        **running,
    )
