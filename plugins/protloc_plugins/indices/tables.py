"""Tables of scales: one a row under residue columns, or one a column beside residue rows."""

from functools import lru_cache
from pathlib import Path

from protloc import ALPHABET, UserError
from protloc.toolbox import Table, fingerprint, read_table
from protloc_plugins.indices.aaindex import Scale

_THREE_LETTERS = "AlaCysAspGluPheGlyHisIleLysLeuMetAsnProGlnArgSerThrValTrpTyr".upper()
_RESIDUES = {letter: letter for letter in ALPHABET} | {
    _THREE_LETTERS[3 * code : 3 * code + 3]: letter for code, letter in enumerate(ALPHABET)
}
_RESIDUE_COLUMNS = ("residue", "aa", "aminoacid", "amino acid", "amino_acid")
_NEEDS = "a name column and the 20 residues (A, C, ... or Ala, Cys, ...), or a 'residue' column"


def read_scales(path: Path) -> dict[str, Scale]:
    """Each scale of the table by name. An empty cell or NA is NaN."""
    return _read_scales(path, fingerprint(path))


@lru_cache(maxsize=8)
def _read_scales(path: Path, content: str) -> dict[str, Scale]:
    """Cached, as a search builds its encoders anew for every candidate."""
    table = read_table(path, lambda cells: _lists_residues(cells) or _is_upright(cells), _NEEDS)
    if _is_upright(table.columns):
        rows = _residue_places(table.cells(0), table, "row")
        columns = [place for place, name in enumerate(table.columns) if place and name]
        names = [table.columns[place] for place in columns]
        values = table.numbers(columns)[rows].T
    else:
        columns = _residue_places(table.columns, table, "column")
        others = [place for place in range(len(table.columns)) if place not in columns]
        if not others:
            raise UserError(f"{table.name} does not name its scales. Add a first column, 'name'.")
        names, values = table.cells(others[0]), table.numbers(columns)
    scales: dict[str, Scale] = {}
    for name, scale in zip(names, values.tolist(), strict=True):
        if not name or name in scales:
            cause = f"two scales named '{name}'" if name else "a scale without a name"
            raise UserError(f"{table.name} has {cause}. Give each a name of its own.")
        scales[name] = tuple(scale)
    if not scales:
        raise UserError(f"{table.name} holds no scale. Add a column of 20 values.")
    return scales


def _lists_residues(cells: list[str]) -> bool:
    return sum(cell.upper() in _RESIDUES for cell in cells) >= len(ALPHABET) / 2


def _is_upright(cells: list[str]) -> bool:
    return bool(cells) and cells[0].lower() in _RESIDUE_COLUMNS and not _lists_residues(cells)


def _residue_places(cells: list[str], table: Table, line: str) -> list[int]:
    residues = [_RESIDUES.get(cell.upper()) for cell in cells]
    if wrong := [letter for letter in ALPHABET if residues.count(letter) != 1]:
        raise UserError(
            f"{table.name} needs exactly one {line} for each residue. Check: {', '.join(wrong)}."
        )
    return [residues.index(letter) for letter in ALPHABET]
