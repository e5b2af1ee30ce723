"""Telling the user of the notes that proteins got: one line a remark, however many got it."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from protloc.data.errors import counted, some
from protloc.data.notes import Notes
from protloc.data.proteins import Proteins
from protloc.running.context import Context

Remarks: TypeAlias = dict[str, tuple[int, Sequence[str], str]]
"""For each remark: how many proteins got it, the ids of the first, and the setting to advise."""

_MOST_LINES, _MOST_IDS = 10, 3
_ADVICE = ": --set "
"""What follows this in a note suits one protein. The summary gives the lowest, which suits all."""


def without_advice(notes: Notes) -> Notes:
    """Encoders' notes as a trained model gives them, in which no parameter can be set."""
    return {row: re.sub(f"{_ADVICE}[^;]*", "", note) for row, note in notes.items()}


def remarks_in(notes: Notes, proteins: Proteins) -> Remarks:
    """The remarks in `notes`, but those on bad records, which their reader has counted."""
    remarks: Remarks = {}
    if notes:
        bad = proteins.trait("note").astype(bool) & (proteins.lengths == 0)
        rows_of: dict[str, list[int]] = {}
        for row in sorted(notes):
            for note in () if bad[row] else notes[row].split("; "):
                rows_of.setdefault(note, []).append(row)
        for note, rows in rows_of.items():
            remark, _, advice = note.partition(_ADVICE)
            ids = proteins[rows[:_MOST_IDS]].ids.tolist()
            add_remarks(remarks, {remark: (len(rows), ids, advice)})
    return remarks


def add_remarks(total: Remarks, more: Remarks) -> None:
    """Count `more` into `total`, which stays small."""
    for remark, (count, ids, advice) in more.items():
        if remark in total or len(total) < _MOST_LINES:
            before, first, known = total.get(remark, (0, (), ""))
            lowest = min(filter(None, (known, advice)), key=lambda a: (len(a), a), default="")
            total[remark] = before + count, [*first, *ids][:_MOST_IDS], lowest


def warn_of(remarks: Remarks, context: Context) -> None:
    for remark, (count, ids, advice) in remarks.items():
        whose = f"{counted(count, 'protein')} ({some(ids)}{', ...' * (count > len(ids))})"
        context.warn(f"{whose}: {remark}{advice and _ADVICE}{advice}.")
