"""What evaluate and compare share: some options, and writing their figures."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import protloc

Tables = Iterable[Mapping[str, Any]]

Tolerance = Annotated[
    int | None,
    Option(metavar="N", help="Residues by which a segment's ends may be off.  [default: 5]"),
]
SiteTolerance = Annotated[
    int | None, Option(metavar="N", help="Residues by which a site may be off.  [default: 0]")
]


def figure_writer(
    tables: Callable[[Any], Tables], output: Path | None, json: bool, report: Path | None
) -> Callable[[Any], None]:
    """What writes a result: its `figures` as JSON or else its `tables`, and its report.

    The names of the files are checked here, before any work.
    """
    from protloc.io.atomic import check_writable
    from protloc.io.results import json_text, output_format, table_text, write_text

    form = output_format(output, ("tsv", "csv", "json"))
    if report:
        check_writable(report)

    def write(result: Any) -> None:
        if json or form == "json":
            write_text(json_text(result.figures), output)
        else:
            write_text("\n".join(table_text(table, form) for table in tables(result)), output)
        if report:
            protloc.write_report(result, report)

    return write
