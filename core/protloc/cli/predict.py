"""protloc predict"""

import logging
from typing import Annotated

from typer import Option

import protloc
from protloc.cli import options


def predict(
    running: options.Keywords,
    inputs: options.Inputs,
    model: options.ModelName = options.DEFAULT_MODEL,
    output: options.Output = None,
    organism: options.Organism = None,
    keep: Annotated[
        str | None, Option(metavar="CLASS,CLASS", help="Write only proteins called one of these.")
    ] = None,
    min_confidence: Annotated[
        float | None, Option(metavar="F", help="Write only proteins called at least this surely.")
    ] = None,
    mature: Annotated[
        bool, Option("--mature", help="In a .fasta output, cut off signal and transit peptides.")
    ] = False,
    max_identity: options.MaxIdentity = None,
    threshold: options.Threshold = None,
    positive: options.Positive = None,
    report: options.Report = None,
    resume: options.Resume = False,
    settings: options.ModelSettings = None,
) -> None:
    """Predict locations: one row per protein, in input order.

    The output may be .tsv, .csv, .json, .jsonl or .parquet; .gff3 for peptides, segments and
    anchors; or .fasta for the proteins kept.
    """
    from protloc.io.prediction_files import PREDICTION_FORMATS, PredictionFile, write_predictions
    from protloc.io.results import output_format

    files = options.files_from(inputs)
    form = output_format(output, PREDICTION_FORMATS)
    if report and resume:
        raise protloc.UserError("--report needs a whole run, so it cannot go with --resume.")
    loaded = protloc.load(model, options.settings_from(settings) if settings else None)
    chosen = {"organism": organism, "threshold": threshold, "positive": positive, **running}
    chosen |= {"keep": keep, "min_confidence": min_confidence, "max_identity": max_identity}
    if report:
        from protloc.api.judging import announce
        from protloc.report import write_report

        PredictionFile(form, mature).check(loaded.no_predictions())
        predictions = loaded.predict(files, **chosen)
        if loaded.judges_organism and organism in (None, "auto") and (seen := predictions.proteins):
            announce(dict(zip(seen.trait("source"), seen.trait("organism"), strict=True)))
        write_predictions(predictions, output, mature)
        write_report(predictions, report, model=loaded)
    else:
        protloc.predict_file(files, output, loaded, mature=mature, resume=resume, **chosen)
    suits = loaded.card.get("organisms", "proteins like those that it was trained on")
    logging.getLogger("protloc").info("Model: %s. It is for: %s.", loaded.name, suits.rstrip("."))
