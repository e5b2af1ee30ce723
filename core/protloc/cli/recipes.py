"""protloc recipes"""

import logging
from typing import Annotated

from typer import Argument

import protloc
from protloc.data.errors import UserError
from protloc.io.text import read_text


def recipes(name: Annotated[str | None, Argument(metavar="NAME")] = None) -> None:
    """List the recipes, or print one as TOML to copy."""
    from protloc.io.results import as_columns, write_table
    from protloc.io.toml import read_toml

    registry = protloc.REGISTRY
    if name is not None:
        print(read_text(registry.file("recipe", name)), end="")
        return
    rows = []
    for entry in registry.entries("recipe"):
        try:
            document = read_toml(registry.file("recipe", entry.name))
            rows.append({"name": entry.name, "description": str(document.get("description", ""))})
        except UserError as error:
            logging.getLogger("protloc").warning(f"The recipe '{entry.name}' is broken: {error}")
    write_table(as_columns(rows), None)
