"""One guard for all commands: no output may replace an input or another output."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import protloc
from protloc.cli.options import settings_from
from protloc.data.errors import UserError

OUTPUTS = ("output", "predictions", "report", "plot")
"""The names that commands give their parameters for files to write."""

PREDICTORS = ("recipe", "recipes", "predictor", "model")
"""The names that they give those for recipes and models, which may read further files."""


def check_outputs(arguments: Mapping[str, Any], words: Sequence[str]) -> None:
    """Refuse, before any work, outputs that cannot be written or that would lose a file."""
    outputs = [Path(arguments[name]) for name in OUTPUTS if arguments.get(name)]
    if not outputs:
        return
    from protloc.contracts.storage import files_read
    from protloc.io.atomic import check_writable, is_stream
    from protloc.io.overwriting import protect_inputs, protect_sequences

    if (report := arguments.get("report")) and Path(report).suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is HTML, so end its name with .html; not {report}.")
    for number, output in enumerate(outputs):
        check_writable(output)
        if not is_stream(output) and output.resolve() in map(Path.resolve, outputs[:number]):
            raise UserError(f"{output} is named for two outputs. Give each its own file.")
    if not (existing := [output for output in outputs if output.is_file()]):
        return
    inputs = [
        str(item).partition("=")[2] if name == "settings" else item
        for name in arguments.keys() - OUTPUTS
        for item in _listed(arguments[name])
        if isinstance(item, Path | str) and not _is_registered(name, item)
    ]
    used = [*inputs, files_read(_predictors(arguments))]
    for output in existing:
        protect_inputs(output, *used)
        # This is what the shell makes of `-o *.fasta`, and a FASTA output may replace sequences.
        if any(Path(one) == output and Path(two).is_file() for one, two in pairwise(words)):
            try:
                protect_sequences(output)
            except UserError as error:
                raise UserError(f"{error} To replace it, put -o after the inputs.") from None


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _is_registered(parameter: str, name: str | Path) -> bool:
    kinds = ("recipe", "model") if parameter in PREDICTORS else ()
    return any(protloc.REGISTRY.find(kind, str(name)) for kind in kinds)


def _predictors(arguments: Mapping[str, Any]) -> list[Any]:
    """The recipes and model files that are named. The command itself reports their mistakes."""
    settings, found = settings_from(arguments.get("settings")), []
    logging.disable(logging.WARNING)
    try:
        for key in PREDICTORS:
            for name in filter(None, _listed(arguments.get(key))):
                loads: list[Any] = [protloc.Recipe.load] if key != "model" else []
                for load in loads + [protloc.load] * Path(name).is_file():
                    with suppress(UserError):
                        found.append(load(name, settings))
    finally:
        logging.disable(logging.NOTSET)
    return found
