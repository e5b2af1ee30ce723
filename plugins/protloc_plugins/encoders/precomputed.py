"""Features that the user made elsewhere, such as embeddings, found by id."""

import zipfile
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import attrs
import numpy as np

from protloc import Context, Encoder, Features, Floats, Proteins, Training, UserError, param
from protloc.toolbox import accession, fingerprint, read_table, some
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.encoders.label_copies import label_copies

_AMBIGUOUS = -1


@attrs.frozen
class Precomputed(Encoder):
    """Your own features or embeddings, looked up by each protein's id.

    One feature for each other column of a TSV or CSV table with a column `id`, as `protloc
    encode` writes it. An .npz file holds the arrays `ids`, `values` and, if you like, `names`; or
    one vector under each id. P12345 matches sp|P12345|NAME. A model keeps the path and the
    columns' names, not the values: give new proteins' file with `predict --set features=FILE`.
    """

    movable: ClassVar[tuple[str, ...]] = ("features",)

    features: Path = param(doc="The table or .npz file.")
    columns: tuple[str, ...] = param((), "The columns to use; all if unset.")
    trusted: tuple[str, ...] = param((), "Columns that may follow the labels exactly.")

    def __attrs_post_init__(self) -> None:
        if not self.columns:
            object.__setattr__(self, "columns", tuple(_load(self.features).columns))
        check_distinct(columns=self.columns)

    @property
    def external(self) -> bool:
        return True

    def check_training(self, training: Training) -> None:
        """Refuse a column that spells the labels in numbers, whatever its name."""
        for labels in (training.labels, *training.outputs.values()):
            if labels.residues is not None:
                continue
            values = self.encode(training.proteins[labels.known], Context()).values
            copies = [self.columns[n] for n in label_copies(values, labels[labels.known])]
            if copies := [name for name in copies if name not in self.trusted]:
                raise UserError(
                    f"In {self.features}, {some(copies)} is the label in numbers, which would give "
                    "the answer away. Remove it or, if it is a true feature, name it in 'trusted'."
                )

    def encode(self, proteins: Proteins, context: Context) -> Features:
        if not np.array_equal(proteins.lengths, proteins.whole().lengths):
            raise UserError("'precomputed' describes whole proteins. Move it out of 'segments'.")
        table, ids = _load(self.features), proteins.ids.tolist()
        if lost := [name for name in self.columns if name not in table.columns]:
            raise UserError(f"{self.features} lacks the columns {some(lost)}. Add them.")
        if faults := [table.faults[name] for name in self.columns if name in table.faults]:
            raise UserError(f"{faults[0]} Or list the features in 'columns'.")
        rows = [table.row(name) for name in ids]
        for mark, fault in ((None, "no row"), (_AMBIGUOUS, "rows that differ")):
            if named := [name for name, row in zip(ids, rows, strict=True) if row == mark]:
                raise UserError(f"{self.features} has {fault} for {some(named)}. Give each one.")
        columns = np.array([table.columns[name] for name in self.columns])
        values = table.values[np.ix_(np.array(rows, dtype=int), columns)].astype(np.float64)
        if gaps := proteins.ids[~np.isfinite(values).all(axis=1)].tolist():
            raise UserError(f"{self.features} has empty or infinite cells for {some(gaps)}.")
        return Features(values, self.columns)


@attrs.frozen
class _FeatureTable:
    columns: dict[str, int]
    values: Floats
    by_id: dict[str, int]
    by_accession: dict[str, int]
    faults: dict[str, str]
    """Why some columns are no features, which matters only if they are asked for."""

    def row(self, name: str) -> int | None:
        found = self.by_id.get(name)
        return self.by_accession.get(accession(name)) if found is None else found


def _load(path: Path) -> _FeatureTable:
    return _read(path, fingerprint(path))


@lru_cache(maxsize=4)
def _read(path: Path, content: str) -> _FeatureTable:
    """Cached, as commands encode a block at a time."""
    faults: dict[str, str] = {}
    ids, names, values = (
        _read_npz(path) if path.suffix.lower() == ".npz" else _read_text(path, faults)
    )
    for name in names:
        if name.lower() in ("label", "labels", "class"):
            faults[name] = (
                f"{path} has a column '{name}', which would give the answer away. Remove it."
            )
    if not names or len(set(names)) < len(names):
        raise UserError(f"{path} needs at least one column of features, each with its own name.")

    def index(keys: list[str]) -> dict[str, int]:
        rows: dict[str, int] = {}
        for row, key in enumerate(keys):
            first = rows.setdefault(key, row)
            if first != row and not np.array_equal(values[first], values[row], equal_nan=True):
                rows[key] = _AMBIGUOUS
        return rows

    columns = {name: place for place, name in enumerate(names)}
    return _FeatureTable(columns, values, index(ids), index(list(map(accession, ids))), faults)


def _read_text(path: Path, faults: dict[str, str]) -> tuple[list[str], list[str], Floats]:
    table = read_table(path, lambda cells: "id" in map(str.lower, cells), "a column 'id'")
    id_place = table.place("id")
    # pandas writes its row numbers in a column without a name.
    places = [place for place, name in enumerate(table.columns) if name and place != id_place]
    names = [table.columns[place] for place in places]
    try:
        values = table.numbers(places)
    except UserError:
        values = np.full((len(table.rows), len(places)), np.nan)
        for column, place in enumerate(places):
            try:
                values[:, [column]] = table.numbers([place])
            except UserError as error:
                faults[names[column]] = str(error)
    return table.cells(id_place), names, values


def _read_npz(path: Path) -> tuple[list[str], list[str], Floats]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            if "ids" in arrays:
                ids, values = arrays["ids"].astype(str).tolist(), arrays["values"]
            else:
                ids, values = list(arrays), np.stack([arrays[name] for name in arrays])
            names = arrays["names"].astype(str).tolist() if "names" in arrays else None
        names = names or [f"x{number}" for number in range(1, values.shape[-1] + 1)]
        if values.shape != (len(ids), len(names)) or values.dtype.kind not in "biuf":
            raise ValueError(f"{values.dtype} values of shape {values.shape} for {len(ids)} ids")
    except (OSError, EOFError, ValueError, TypeError, LookupError, zipfile.BadZipFile) as error:
        raise UserError(
            f"Cannot read features from {path} ({error!s:.200}). Save them with "
            "numpy.savez(file, ids=a list of strings, values=a matrix with a row for each)."
        ) from None
    return ids, names, values
