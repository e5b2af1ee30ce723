"""One guard for all commands: no output may replace an input or another output."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from protloc.data.errors import UserError

OUTPUTS = ("output", "predictions", "report", "plot")
"""The names that commands give their parameters for files to write."""


def check_outputs(arguments: Mapping[str, Any]) -> None:
    """Refuse, before any work, outputs that cannot be written or that would lose a file."""
    from protloc.io.atomic import check_writable, is_stream

    outputs = [Path(arguments[name]) for name in OUTPUTS if arguments.get(name)]
    if arguments.get("report") and Path(arguments["report"]).suffix.lower() not in (
        ".html",
        ".htm",
    ):
        raise UserError(f"A report is HTML, so end its name with .html; not {arguments['report']}.")
    inputs = [
        Path(str(item).partition("=")[2] if name == "settings" else item)
        for name, value in arguments.items()
        if name not in OUTPUTS
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str | Path)
    ]
    for number, output in enumerate(outputs):
        check_writable(output)
        if is_stream(output):
            continue
        if output.resolve() in map(Path.resolve, outputs[:number]):
            raise UserError(f"{output} is named for two outputs. Give each its own file.")
        if output.exists() and os.path.realpath(output) in map(os.path.realpath, inputs):
            raise UserError(f"{output} is also an input, and would be lost. Name another output.")
