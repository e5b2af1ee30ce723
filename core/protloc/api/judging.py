"""Letting a model see a whole input, to judge its organism, before it predicts any of it."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

from protloc.data.errors import counted, some
from protloc.data.organisms import AUTO
from protloc.data.proteins import Proteins
from protloc.io.atomic import is_stream
from protloc.io.sequences import as_files, read_batches
from protloc.model.model import Model, Organism
from protloc.running.context import Context, log

_UNDECIDED = {"mixed": "mixed, so by protein", "": "too little to tell, so by protein"}


@contextmanager
def judged(
    source: Any, model: Model, organism: Organism, context: Context
) -> Iterator[tuple[Iterable[Proteins], Organism]]:
    """The proteins of `source`, and the organism that is given or else that of each file.

    What cannot be read twice, such as a pipe, waits in a temporary file.
    """
    if organism not in (None, AUTO) or not model.judges_organism:
        yield read_batches(source), organism
        return
    files = as_files(source)
    with tempfile.SpooledTemporaryFile(2**24) as spool:
        first: Iterable[Proteins]
        second: Iterable[Proteins]
        if not files:
            first = second = list(read_batches(source))
        elif all(map(_lasts, files)):
            first, second = read_batches(source, quiet=True), read_batches(source)
        else:
            first, second = _spooling(read_batches(source), spool), _spooled(spool)
        with context.progress.task("Judging the organism", None):
            found = model.survey(first, context)
        announce(found)
        yield second, found


def _lasts(file: Any) -> bool:
    if not isinstance(file, str | PathLike) or str(file) == "-":
        return False
    return Path(file).is_dir() or not is_stream(Path(file))


def _spooling(batches: Iterable[Proteins], spool: IO[bytes]) -> Iterator[Proteins]:
    for batch in batches:
        pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
        yield batch


def _spooled(spool: IO[bytes]) -> Iterator[Proteins]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def announce(organisms: Mapping[str, str]) -> None:
    """Say in one line what was judged of each file."""
    files: dict[str, list[str]] = {}
    for file, organism in organisms.items():
        files.setdefault(_UNDECIDED.get(organism, organism), []).append(file)
    if len(organisms) > 1:
        parts = [
            f"{kind} ({some(names) if len(names) <= 3 else counted(len(names), 'file')})"
            for kind, names in files.items()
        ]
    else:
        parts = list(files)
    if parts:
        log.info(
            "Organism, judged from the proteins: %s. Set it with --organism.", "; ".join(parts)
        )
