"""protloc indices. It stands outside the `indices` package so that --help need not import numpy."""

import math
from typing import Annotated

from typer import Argument, Option

import protloc


def indices(
    keywords: Annotated[list[str] | None, Argument(metavar="KEYWORD...")] = None,
    values: Annotated[bool, Option("--values", help="Add a column for each residue.")] = False,
) -> None:
    """List the AAindex entries that match every keyword."""
    from protloc.toolbox import table_text
    from protloc_plugins.indices.aaindex import search_aaindex

    found = search_aaindex(keywords or [])
    if not found:
        raise protloc.UserError(
            f"No AAindex entry matches '{' '.join(keywords or [])}'. Try fewer or shorter words."
        )
    columns = {
        "accession": [entry.accession for entry in found],
        "category": [entry.category for entry in found],
        "missing": [entry.missing for entry in found],
        "description": [entry.description for entry in found],
    }
    for code, residue in enumerate(protloc.ALPHABET if values else ""):
        numbers = (entry.scale[code] for entry in found)
        columns[residue] = ["" if math.isnan(number) else str(number) for number in numbers]
    print(table_text(columns), end="")
