"""Predicting and encoding from file to file, in memory that does not grow with the input."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from protloc.api.judging import judged
from protloc.api.resuming import Job, Output, Rendered, check_resumable
from protloc.contracts.storage import files_read
from protloc.data.errors import UserError
from protloc.data.proteins import Proteins
from protloc.io.feature_files import FEATURE_FORMATS, NUMBERED_FORMATS, FeatureFile
from protloc.io.overwriting import protect_inputs
from protloc.io.prediction_files import PREDICTION_FORMATS, PredictionFile
from protloc.io.results import output_format
from protloc.io.sequences import read, read_batches
from protloc.model.loading import DEFAULT_MODEL, load
from protloc.running.batches import cut_batches
from protloc.running.context import Context, open_context


def predict_file(
    proteins: Any,
    output: Output = None,
    model: Any = DEFAULT_MODEL,
    *,
    organism: str | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    max_identity: float | None = None,
    keep: str | Iterable[str] | None = None,
    min_confidence: float | None = None,
    mature: bool = False,
    resume: bool = False,
    **running: Any,
) -> None:
    """Write predictions to `output`, or as TSV to standard output.

    Its suffix is .tsv, .csv, .json, .jsonl, .parquet, .gff3 or .fasta, in which `mature` takes the
    signal and transit peptides off. With `resume`, batches that a killed run had finished are not
    predicted again. The other options are those of `Model.predict`.
    """
    protect_inputs(output, proteins, model)
    file = PredictionFile(output_format(output, PREDICTION_FORMATS), mature)
    check_resumable(output, resume)
    loaded = load(model).with_max_identity(max_identity)
    protect_inputs(output, files_read(loaded))
    selection = keep if keep is None or isinstance(keep, str) else list(keep), min_confidence
    file.check(loaded.no_predictions(organism, threshold, positive).select(*selection))
    with (
        open_context(**running) as context,
        judged(proteins, loaded, organism, context) as (runs, organisms),
    ):
        options = organisms, threshold, positive

        def render(batch: Proteins, context: Context) -> Rendered:
            found = loaded.predict_batch(batch, context, *options)
            kept = found.select(*selection)
            return Rendered(file.header(kept), file.render(kept), found.notes, len(kept))

        settings = loaded.fitted, loaded.classes, loaded.multilabel, options, selection, file
        job = Job("Predicting", settings, render, file.assemble if file.assembled else None)
        job.run(_batches(runs, loaded.batch_size), output, resume, context)


def encode_file(
    encoder: Any,
    proteins: Any,
    output: Output = None,
    *,
    settings: Mapping[str, Any] | None = None,
    labels: Any = None,
    label_map: Any = None,
    resume: bool = False,
    **running: Any,
) -> None:
    """Write features to `output`, or as TSV to standard output.

    Its suffix is .tsv, .csv, .npz, .parquet, .svmlight or .libsvm. `labels` fill the first column
    of the last two; they and `label_map` are as for `read_labelled`.
    """
    from protloc.learning.extraction import Extractor, encoding_recipe

    recipe = encoding_recipe(encoder, settings or {})
    protect_inputs(output, proteins, labels, label_map, files_read(recipe))
    form, extractor = output_format(output, FEATURE_FORMATS), Extractor(recipe)
    check_resumable(output, resume)
    with open_context(**running) as context:
        targets: dict[str, str] = {}
        if labels is not None:
            if form not in NUMBERED_FORMATS:
                raise UserError("--labels applies to the SVMlight format: use -o FILE.svmlight.")
            proteins, targets = _svmlight_targets(proteins, labels, label_map, context)
        file = FeatureFile(form, extractor.extract(read([]), context), targets)
        header = file.header()

        def render(batch: Proteins, context: Context) -> Rendered:
            features = extractor.extract(batch, context)
            return Rendered(header, file.render(features), features.notes, len(batch))

        size = extractor.batch_size
        if not file.keeps_sparse:
            size = max(1, min(size, 2**21 // max(len(file.empty.names), 1)))
        shaping = recipe.encoders, recipe.trim_initial_met, form, targets
        job = Job("Encoding", shaping, render, file.assemble if file.binary else None)
        job.run(_batches(read_batches(proteins), size), output, resume, context)


def _batches(runs: Iterable[Proteins], size: int) -> Iterator[Proteins]:
    """At least one, so that a file without proteins still has its columns."""
    batches = cut_batches(runs, size)
    yield next(batches, None) or read([])
    yield from batches


def _svmlight_targets(
    source: Any, labels: Any, label_map: Any, context: Context
) -> tuple[Proteins, dict[str, str]]:
    from protloc.io.labelled import read_labelled

    data = read_labelled(source, labels, label_map=label_map)
    classes = data.labels.classes
    binary = len(classes) == 2 and not data.labels.multilabel
    numbers = np.array(["-1", "+1"] if binary else [str(n + 1) for n in range(len(classes))])
    context.warn(f"Classes: {', '.join(map(' = '.join, zip(numbers, classes, strict=True)))}.")
    targets = (",".join(numbers[row]) for row in data.labels.matrix)
    return data.proteins, dict(zip(data.proteins.ids, targets, strict=True))
