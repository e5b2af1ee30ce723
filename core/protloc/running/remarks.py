"""Telling the user of the notes that proteins got: one line a remark, however many got it."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from protloc.data.errors import counted, some
from protloc.data.notes import Notes
from protloc.data.proteins import Proteins
from protloc.running.context import Context

Remarks: TypeAlias = dict[str, tuple[int, Sequence[str]]]
"""For each remark, how many proteins got it and the ids of the first."""

_MOST_LINES, _MOST_IDS = 10, 3


def remarks_in(notes: Notes, proteins: Proteins) -> Remarks:
    """The remarks in `notes`, but those on bad records, which their reader has counted."""
    if not notes:
        return {}
    bad: Any = proteins.trait("note").astype(bool) & (proteins.lengths == 0)
    ids: dict[str, list[str]] = {}
    for row in sorted(notes):
        for remark in () if bad[row] else notes[row].split("; "):
            ids.setdefault(remark, []).append(proteins.ids[row])
    return {remark: (len(found), found[:_MOST_IDS]) for remark, found in ids.items()}


def add_remarks(total: Remarks, more: Remarks) -> None:
    """Count `more` into `total`, which stays small."""
    for remark, (count, ids) in more.items():
        if remark in total or len(total) < _MOST_LINES:
            before, first = total.get(remark, (0, ()))
            total[remark] = before + count, [*first, *ids][:_MOST_IDS]


def warn_of(remarks: Remarks, context: Context) -> None:
    for remark, (count, ids) in list(remarks.items())[:_MOST_LINES]:
        more = ", ..." if count > len(ids) else ""
        context.warn(f"{counted(count, 'protein')} ({some(ids)}{more}): {remark}.")
