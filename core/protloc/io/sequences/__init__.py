"""Reading proteins from files and from Python objects."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import attrs

from protloc.data import limits
from protloc.data.errors import UserError, counted, some
from protloc.data.proteins import Proteins
from protloc.io.containers import Text, open_texts
from protloc.io.sequences.cells import find_table, read_cells
from protloc.io.sequences.fasta import HEADER, stream_fasta
from protloc.io.sequences.flat_files import FIRST_LINE, stream_flat_file
from protloc.io.sequences.nucleotides import DNA_NOTE, all_could_be_nucleotides, is_nucleotides
from protloc.io.sequences.objects import object_records
from protloc.io.sequences.recognition import bare_sequence, refuse_other_formats
from protloc.io.sequences.records import NoProteins, Records
from protloc.io.table_layout import TITLE_LINES
from protloc.io.tables import NoRows, stream_table
from protloc.io.text import Source, split_lines
from protloc.running.context import log

_PATIENCE = 2**21
"""A file without a good record in this many letters is refused without reading on."""

_REMEMBERED_IDS = 200_000
"""Repeats of later ids go unnoticed, so that memory does not grow with the input."""


def read(source: Any) -> Proteins:
    """Proteins from files or from Python objects.

    `source` is a path, '-' or an open file; a list of `Path`s or open files; a list of sequences
    or of Biopython records; a dict or pandas Series of sequences by id; or a DataFrame with a
    `sequence` column. A record that cannot be read is an empty protein with the trait `note`.
    """
    return Proteins.concatenate(list(read_batches(source)))


def read_batches(source: Any, quiet: bool = False) -> Iterator[Proteins]:
    """As `read`, in blocks, so that a file of any size takes little memory.

    `quiet` says nothing of bad records or of files that are passed over.
    """
    if isinstance(source, Proteins):
        yield source
    else:
        runs = _runs(source, []) if quiet else read_records(source)
        yield from (records.proteins for records in runs)


def as_files(source: Any) -> list[Source]:
    """The files that `source` names, if it names any."""
    if isinstance(source, str | os.PathLike) or _is_open_file(source):
        return [source]
    if isinstance(source, list | tuple) and source:  # noqa: SIM102
        if isinstance(source[0], os.PathLike) or _is_open_file(source[0]):
            return list(source)
    return []


def _is_open_file(source: Any) -> bool:
    return callable(getattr(source, "read", None))


def read_records(source: Any) -> Iterator[Records]:
    """Runs of records. After the last, one line counts the bad ones, and one the repeated ids."""
    passed: list[UserError] = []
    bad, examples, cause = 0, list[str](), ""
    ids: list[str] = []
    for run in _runs(source, passed):
        if rows := run.unusable():
            bad, examples = bad + len(rows), [*examples, *run.proteins[rows[:3]].ids][:3]
            cause = cause or f"{run.name}, {run.proteins.trait('note')[rows[0]]}"
        if run.named:
            ids += run.proteins.ids[: _REMEMBERED_IDS - len(ids)].tolist()
        yield run
    for refusal in passed:
        log.error("Passed over: %s", refusal)
    if len(set(ids)) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        log.warning("Several rows share an id: %s.", some(repeated))
    if bad:
        names = some(examples) + ", ..." * (bad > 3)
        log.error("%s could not be used (%s). %s.", counted(bad, "record"), names, cause)


def _runs(source: Any, passed: list[UserError]) -> Iterator[Records]:
    """Empty files are `passed` over, and so are other things in a folder, zip or workbook."""
    if not (files := as_files(source)):
        yield from _judged([object_records(source)])
        return
    found = False
    for file in files:
        with open_texts(file) as texts:
            several = len(files) > 1
            if not several and len(texts) > 1:
                several = len(list(islice(filter(_holds_proteins, texts), 2))) > 1
            for text in texts:
                try:
                    for run in _judged(_parse(text)):
                        found = True
                        named = run.proteins.with_traits(source=text.name) if several else None
                        yield run if named is None else attrs.evolve(run, proteins=named)
                except (NoRows, NoProteins) as error:
                    if isinstance(error, NoProteins) and not text.member:
                        raise
                    passed.append(error)
    if not found:
        raise passed[0]


def _holds_proteins(text: Text) -> bool:
    try:
        return any(_judged(_parse(text)))
    except (NoRows, NoProteins):
        return False


def _parse(text: Text) -> Iterator[Records]:
    """The records of one text, whose kind is judged on its start."""
    name, rest = text.name, text.chunks("replace")
    start = next(rest, "")
    refuse_other_formats(start, name)
    chunks, header = chain([start], rest), HEADER.search("\n" + start)
    top = start[: header.start() if header else None].split("\n", TITLE_LINES)[:TITLE_LINES]
    if FIRST_LINE.search("\n".join(top)):
        yield from stream_flat_file(split_lines(chunks, name), name)
    elif start.strip() != "PEPTIDE" and (layout := find_table(top, above_fasta=bool(header))):
        yield from read_cells(stream_table(split_lines(chunks, name), name, layout, 4096))
    elif header:
        yield from stream_fasta(chunks, name)
    else:
        records = bare_sequence(start + next(rest, ""), name)
        if not records.faults and next(rest, ""):
            raise UserError(
                f"{name} has no '>' header, and is past the limit of {limits.PROTEIN_LENGTH:,} "
                "residues for one protein."
            )
        yield records


def _judged(runs: Iterable[Records]) -> Iterator[Records]:
    """The runs of one file, once one of them shows that it is a file of proteins."""
    rest, held, good = iter(runs), list[Records](), list[bytes]()
    for run in rest:
        held.append(run)
        usable = run.proteins[run.proteins.has_known_residue().nonzero()[0][:1000]]
        good += usable.as_bytes()
        if not all_could_be_nucleotides(good):
            yield from chain(held, rest)
            return
        if sum(len(one.proteins.codes) for one in held) > _PATIENCE:
            break
    faults, letters = [note for run in held for note in run.faults.values()], b"".join(good)
    if any(DNA_NOTE in note for note in faults) or (
        len(letters) > 2000 and is_nucleotides(letters)
    ):
        raise NoProteins(f"{held[0].name} holds {DNA_NOTE}.")
    if faults and not good:
        mark = "," if faults[0].startswith("line") else ":"
        raise NoProteins(f"{held[0].name}{mark} {faults[0]}.")
    yield from chain(held, rest)
