"""Remarks about single proteins, kept by row."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from protloc.data.arrays import Ints, Rows

Notes: TypeAlias = Mapping[int, str]


def merge_notes(*all_notes: Notes) -> Notes:
    """The notes of several sources about the same rows, each remark once."""
    remarks: dict[int, dict[str, None]] = {}
    for notes in all_notes:
        for row, note in notes.items():
            remarks.setdefault(row, {}).update(dict.fromkeys(note.split("; ")))
    return {row: "; ".join(found) for row, found in remarks.items()}


def select_notes(notes: Notes, rows: Rows, count: int) -> Notes:
    """The notes of a subset of `count` rows."""
    if not notes:
        return {}
    chosen = np.arange(count)[rows].tolist()
    return {new: notes[old] for new, old in enumerate(chosen) if old in notes}


def place_notes(notes: Notes, rows: Ints) -> Notes:
    """The notes of a subset, numbered as in the whole: the reverse of `select_notes`."""
    return {int(rows[row]): note for row, note in notes.items()}
