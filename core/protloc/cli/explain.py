"""protloc explain"""

from pathlib import Path
from typing import Annotated

from typer import Option

import protloc
from protloc.cli import options
from protloc.data.errors import some


def explain(
    running: options.Keywords,
    inputs: options.Inputs,
    model: options.ModelName = options.DEFAULT_MODEL,
    ids: Annotated[
        list[str] | None, Option("--id", metavar="ID", help="Only this id or gene; repeatable.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="CLASS", help="Explain this class, not the one called.")
    ] = None,
    organism: options.Organism = None,
    max_identity: options.MaxIdentity = None,
    window: Annotated[int, Option(metavar="N", help="Residues to mask at a time.")] = 15,
    per_residue: Annotated[
        bool, Option("--per-residue", help="One row a residue, not a stretch or encoder.")
    ] = False,
    json: options.Json = False,
    output: options.Output = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE.svg|png", help="Also draw the one protein.")
    ] = None,
    report: options.Report = None,
    settings: options.ModelSettings = None,
) -> None:
    """Show which stretches of each protein, and which encoders, drove its prediction."""
    import attrs

    from protloc.explanation.naming import rows_named
    from protloc.io.results import json_text, output_format, write_table, write_text

    files = options.files_from(inputs)
    form = output_format(output, ("tsv", "csv", "json"))
    proteins, ids = protloc.read(files), ids or None
    if plot or report:
        _check_drawing(proteins.ids[rows_named(proteins, ids)].tolist(), plot)
    loaded = protloc.load(model, options.settings_from(settings) if settings else None)
    chosen: options.Keywords = {
        "ids": ids,
        "target": target,
        "window": window,
        "organism": organism,
    }
    found = protloc.explain(proteins, loaded, max_identity=max_identity, **chosen, **running)
    found = attrs.evolve(found, options={**found.options, "input": inputs})
    if json or form == "json":
        write_text(json_text([one.as_dict() for one in found]), output)
    else:
        write_table(found.residue_columns() if per_residue else found.columns(), output)
    if report:
        protloc.write_report(found, report)
    if plot:
        found[0].save_plot(plot)


def _check_drawing(ids: list[str], plot: Path | None) -> None:
    from protloc.io.drawing import image_kind
    from protloc.report import check_explanation_count

    if plot and image_kind(plot) and len(ids) > 1:
        raise protloc.UserError(
            f"--plot draws one protein, not {len(ids):,} ({some(ids, 3)}). "
            "Choose it with --id, or use --report."
        )
    check_explanation_count(len(ids))
