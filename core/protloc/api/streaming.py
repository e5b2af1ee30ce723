"""Predicting and encoding from file to file, in memory that does not grow with the input."""

import hashlib
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from protloc import __version__
from protloc.data.errors import UserError, counted
from protloc.data.notes import Notes, ids_by_remark, summarise_note
from protloc.data.proteins import Proteins
from protloc.io.atomic import atomic_write, is_stream, publish
from protloc.io.feature_files import FEATURE_FORMATS, FeatureFile
from protloc.io.journal import Piece, Spool, earlier_spools, read_pieces, remove_spool
from protloc.io.results import compress, header_line, is_compressed, output_format, row_lines
from protloc.io.sequences import read, read_batches
from protloc.model.loading import DEFAULT_MODEL, load
from protloc.running.batches import cut_batches, in_own_cache
from protloc.running.context import Context, open_context

Output = str | PathLike[str] | None


def predict_file(
    proteins: Any,
    output: Output = None,
    model: Any = DEFAULT_MODEL,
    *,
    organism: str | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    resume: bool = False,
    **running: Any,
) -> None:
    """Write predictions to `output` (.tsv or .csv), or to standard output.

    With `resume`, batches that a killed run had finished are not predicted again.
    """
    form, loaded, options = output_format(output), load(model), (organism, threshold, positive)

    def render(batch: Proteins, context: Context) -> tuple[bytes, Notes]:
        found = loaded.decide(batch, loaded.score(batch, context), *options)
        return row_lines(found.columns(), form).encode(), found.notes

    header = header_line(list(loaded.no_predictions(*options).columns()), form).encode()
    settings = loaded.recipe, loaded.training, options, form
    with open_context(**running) as context:
        job = _Job("Predicting", repr(settings), header, render)
        job.run(cut_batches(read_batches(proteins), loaded.batch_size), output, resume, context)


def encode_file(
    encoder: Any,
    proteins: Any,
    output: Output = None,
    *,
    settings: Mapping[str, Any] | None = None,
    labels: Any = None,
    resume: bool = False,
    **running: Any,
) -> None:
    """Write features to `output` (.tsv, .csv, .svmlight, .npz, .parquet), or to standard output.

    `labels` fill the first column of the SVMlight format.
    """
    from protloc.learning.extraction import Extractor, encoding_recipe

    form = output_format(output, FEATURE_FORMATS)
    extractor = Extractor(encoding_recipe(encoder, settings or {}))
    with open_context(**running) as context:
        targets: dict[str, str] = {}
        if labels is not None:
            if form != "svmlight":
                raise UserError("--labels applies to the SVMlight format: use -o FILE.svmlight.")
            proteins, targets = _svmlight_targets(proteins, labels, context)
        file = FeatureFile(form, extractor.extract(read([]), context), targets)

        def render(batch: Proteins, context: Context) -> tuple[bytes, Notes]:
            features = extractor.extract(batch, context)
            return file.render(features), features.notes

        size = extractor.batch_size
        if not file.keeps_sparse:
            size = max(1, min(size, 2**21 // max(len(file.empty.names), 1)))
        key = repr((extractor.recipe.encoders, extractor.recipe.trim_initial_met, form, targets))
        job = _Job("Encoding", key, file.header(), render, file if file.binary else None)
        job.run(cut_batches(read_batches(proteins), size), output, resume, context)


def _svmlight_targets(
    source: Any, labels: Any, context: Context
) -> tuple[Proteins, dict[str, str]]:
    from protloc.io.labelled import read_labelled

    data = read_labelled(source, labels)
    classes = data.labels.classes
    binary = len(classes) == 2 and not data.labels.multilabel
    numbers = np.array(["-1", "+1"] if binary else [str(n + 1) for n in range(len(classes))])
    context.warn(f"Classes: {', '.join(map(' = '.join, zip(numbers, classes, strict=True)))}.")
    targets = (",".join(numbers[row]) for row in data.labels.matrix)
    return data.proteins, dict(zip(data.proteins.ids, targets, strict=True))


@attrs.frozen
class _Job:
    title: str
    settings: str
    header: bytes
    render: Callable[[Proteins, Context], tuple[bytes, Notes]]
    binary: FeatureFile | None = None

    def run(
        self, batches: Iterator[Proteins], output: Output, resume: bool, context: Context
    ) -> None:
        direct = output is None or is_stream(Path(output))
        if resume and direct:
            raise UserError("--resume needs the -o FILE of the run that it carries on.")
        if output is None:
            for piece in self._pieces(batches, (), False, context):
                sys.stdout.buffer.write(piece.content)
                sys.stdout.buffer.flush()
            return
        path = Path(output)
        earlier = earlier_spools(path) if resume else []
        pieces = self._pieces(batches, earlier, is_compressed(path), context)
        if direct and not self.binary:
            with atomic_write(path) as file:
                file.writelines(piece.content for piece in pieces)
            return
        spool = Spool(Path(tempfile.gettempdir(), path.name) if direct else path)
        try:
            for piece in pieces:
                spool.add(piece)
            if self.binary:
                with atomic_write(path) as file:
                    self.binary.assemble(spool.contents, file)
            else:
                publish(spool.file, path)
        except (Exception, KeyboardInterrupt) as error:
            spool.close()
            if isinstance(error, Exception) or not spool.path.stat().st_size:
                remove_spool(spool.path)
            raise
        spool.close()
        for done in (spool.path, *earlier):
            remove_spool(done)

    def _pieces(
        self, batches: Iterator[Proteins], earlier: Iterable[Path], gzip: bool, context: Context
    ) -> Iterator[Piece]:
        """The output in order, the header within its first piece; then a line for each note."""
        salt = hashlib.sha1(repr((__version__, self.settings, context.seed)).encode()).digest()
        render, header = in_own_cache(self.render), self.header

        def key(batch: Proteins) -> str:
            parts = salt, batch.codes, batch.starts, batch.ends, "\n".join(batch.ids).encode()
            return hashlib.sha1(b"".join(parts)).hexdigest()  # type: ignore[arg-type]

        def work(item: tuple[int, Proteins], context: Context) -> Piece:
            number, batch = item
            content, notes = render(batch, context)
            content = content if number else header + content
            ids = ids_by_remark(notes, batch.ids)
            return Piece(key(batch), len(batch), compress(content) if gzip else content, ids)

        def pieces() -> Iterator[Piece]:
            numbered: Iterator[tuple[int, Proteins]] = enumerate(batches)
            sources, reused = [read_pieces(spool) for spool in earlier], 0
            for item in numbered if sources else ():
                found = [next(source, None) for source in sources]
                match = next((p for p in found if p and p.key == key(item[1])), None)
                if match is None:
                    numbered = chain([item], numbered)
                    break
                reused += match.proteins
                yield match
            if sources:
                context.warn(f"Resuming after {counted(reused, 'protein')}.")
            yield from context.stream(work, numbered)

        counts: Counter[str] = Counter()
        examples: dict[str, list[str]] = {}
        with context.progress.task(self.title, None) as advance:
            for piece in pieces():
                yield piece
                advance(piece.proteins)
                for remark, ids in piece.notes.items():
                    if remark in counts or len(counts) < 10:
                        counts[remark] += len(ids)
                        examples[remark] = (examples.get(remark, []) + ids)[:3]
        for remark, count in counts.items():
            context.warn(summarise_note(remark, examples[remark], count))
