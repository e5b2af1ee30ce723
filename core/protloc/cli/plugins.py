"""protloc plugins"""

import logging
import textwrap
from typing import Annotated

from typer import Argument

import protloc
from protloc.data.errors import UserError


def plugins(name: Annotated[str | None, Argument(metavar="NAME")] = None) -> None:
    """List the plugins, or describe one."""
    from protloc.cli.describe import manual, parameter_rows, summary
    from protloc.contracts.registry import PLUGIN_KINDS
    from protloc.io.results import as_columns, write_table

    registry = protloc.REGISTRY
    if name is not None:
        cls = registry.plugin(name)
        print(f"{name} ({cls.kind})\n\n{manual(cls)}")
        for row in parameter_rows(cls):
            print(f"\n{row['parameter']} = {row['default']}")
            meaning = f"{row['meaning']} Takes {row['takes']}.".strip()
            print(textwrap.indent(textwrap.fill(meaning, 92), "    "))
        return
    rows, problems = [], []
    for entry in registry.entries(*PLUGIN_KINDS):
        try:
            about = summary(registry.plugin(entry.name))
        except UserError as error:
            problems.append(str(error))
            continue
        rows.append(
            {"name": entry.name, "kind": entry.kind, "package": entry.package, "summary": about}
        )
    write_table(as_columns(rows), None)
    for problem in registry.problems + problems:
        logging.getLogger("protloc").warning(problem)
