"""Proteins with the labels that a recipe learns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Rows
from protloc.data.columns import objects
from protloc.data.errors import UserError, counted, some, suggest
from protloc.data.labels import Labels, label_key
from protloc.data.proteins import Proteins
from protloc.data.targets import Target
from protloc.io.label_names import class_names, read_label_map, refuse_non_classes, refuse_undecoded
from protloc.io.label_sources import LabelSource, outside_labels, own_labels
from protloc.io.sequences import read_records
from protloc.io.tables import as_cell, find_column
from protloc.running.context import log

_USUAL = Target(name="label")


@attrs.frozen(eq=False)
class Labelled:
    """Proteins with their labels, and the other columns of the table that gave the labels."""

    proteins: Proteins
    labels: Labels
    columns: Mapping[str, Any]
    outputs: Mapping[str, Labels] = attrs.field(factory=dict)
    """The labels of a recipe's further outputs, by name."""
    targets: tuple[Target, ...] = ()
    """What the labels were read for."""

    def __getitem__(self, rows: Rows) -> Self:
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        outputs = {name: labels[rows] for name, labels in self.outputs.items()}
        return type(self)(self.proteins[rows], self.labels[rows], columns, outputs, self.targets)

    def column(self, name: str) -> list[str]:
        place = find_column(list(self.columns), [name])
        if place is None:
            raise UserError(f"The labels have no column '{name}'. {suggest(name, self.columns)}")
        return list(list(self.columns.values())[place])

    def marked_test(self, name: str) -> Bools:
        """The rows that say `test` in this column. There must be some, and some others."""
        cells = self.column(name)
        marked = np.array([label_key(cell) == "test" for cell in cells])
        if marked.all() or not marked.any():
            raise UserError(
                f"The column '{name}' must mark some rows 'test', and not all. "
                f"It holds: {some(sorted(set(cells)))}."
            )
        return marked

    def only(self, classes: str | Iterable[str], strict: bool = True) -> Self:
        """The proteins of these classes, and no other class."""
        if self.labels.residues is not None:
            raise UserError("--only keeps classes of proteins. For residues, set 'classes'.")
        names = classes.split(",") if isinstance(classes, str) else list(classes)
        known = {label_key(name): place for place, name in enumerate(self.labels.classes)}
        if not strict:
            names = [name for name in names if label_key(name) in known] or names
        for name in names:
            if label_key(name) not in known:
                raise UserError(f"No class '{name}' to keep. {suggest(name, self.labels.classes)}")
        labels = self.labels.select(np.unique([known[label_key(name)] for name in names]))
        labels = attrs.evolve(labels, multilabel=bool(labels.matrix.sum(axis=1).max() > 1))
        kept = labels.matrix.any(axis=1) | ~labels.known
        return attrs.evolve(self, labels=labels)[np.flatnonzero(kept)]


def read_labelled(
    source: Any,
    labels: Any = None,
    *,
    label_field: str | None = None,
    label_map: Any = None,
    only: str | Iterable[str] | None = None,
    columns: Mapping[str, Sequence[Any]] | None = None,
    targets: Sequence[Target] = (),
) -> Labelled:
    """Proteins and labels, less those that cannot be used, which are counted and named.

    `labels` is the path of a table or of GFF3, a list with one label a protein, a dict by id, a
    Series or a DataFrame. Without it they come from the input's own label column, its FASTA
    headers or third lines, or the names of several files. `label_field` names the column, or the
    header's field: KEY of KEY=VALUE, or its number. `label_map` gives labels their classes: a
    table, a dict, or 'locations'. `columns` are further values, one a protein.

    With a recipe's `targets`, the first gives `labels` and the others `outputs`, and a protein is
    kept if it has any of them. `label_field`, `label_map` and `only` concern the first.
    """
    earlier = source if isinstance(source, Labelled) else None
    first, *others = targets or (earlier and earlier.targets) or [_USUAL]
    first = attrs.evolve(first, label=label_field) if label_field else first
    proteins, sources = _gather(source, labels, first)
    found = {name: cells for one in sources[::-1] for name, cells in one.columns.items()}
    found |= columns or {}
    for name, cells in found.items():
        _check_count(proteins, cells, name)
    usable, read = proteins.has_known_residue(), dict[str, Labels]()
    for target in (first, *others):
        given = _given(target, target is first, earlier, labels)
        if given is not None and not (target is first and label_map is not None):
            _check_count(proteins, given, "labels")
            read[target.name] = given
        elif located := _locate(target, sources, required=target is first or not target.optional):
            mapping = read_label_map(label_map if target is first else None)
            read[target.name] = _labels(target, *located, proteins, mapping, checked=not only)
    labelled = np.any([one.known for one in read.values()], axis=0)
    if not (kept := labelled & usable).any():
        raise UserError("No protein has both a label and a sequence.")
    _report(proteins, ~labelled & usable, "without a label")
    _report(proteins, ~usable, "without a known residue")
    texts = {name: objects([*map(as_cell, cells)]) for name, cells in found.items()}
    data = Labelled(proteins, read.pop(first.name), texts, read, (first, *others))[kept]
    if data.labels.known.all():
        data = attrs.evolve(data, labels=attrs.evolve(data.labels, missing=None))
    return data.only(only) if only else data


def read_own_labels(source: Any, field: str | None) -> tuple[Proteins, list[str], dict[str, Any]]:
    """Proteins, the labels that come with them (perhaps none), and their table's columns."""
    proteins, (own,) = _gather(source, None, _USUAL)
    cells = own.cells(attrs.evolve(_USUAL, label=field))
    return proteins, [*map(as_cell, cells or ())], dict(own.columns)


def _gather(source: Any, labels: Any, first: Target) -> tuple[Proteins, list[LabelSource]]:
    """The proteins, and where to look for their labels, in order."""
    if isinstance(source, Labelled):
        proteins, own = source.proteins, _earlier_source(source, first)
    elif isinstance(source, Proteins):
        proteins, own = source, LabelSource("the input", lambda target: None)
    else:
        runs = list(read_records(source))
        proteins, own = Proteins.concatenate([run.proteins for run in runs]), own_labels(runs)
    if labels is None:
        return proteins, [own]
    given = labels.names() if isinstance(labels, Labels) else labels
    # Labels that were given for the first target are never replaced by the input's own.
    rest = attrs.evolve(own, cells=lambda target: None if target is first else own.cells(target))
    return proteins, [outside_labels(given, proteins, first), rest]


def _earlier_source(data: Labelled, first: Target) -> LabelSource:
    """Labels that were read before serve the first target, unless it names one of the columns."""

    def cells(target: Target) -> Sequence[str] | None:
        place = find_column(list(data.columns), [target.label or "residues" * target.by_residue])
        if place is not None and (target.label or target.by_residue):
            return list(list(data.columns.values())[place])
        return data.labels.names() if target is first and not target.by_residue else None

    return LabelSource("the labels", cells, data.columns)


def _given(target: Target, is_first: bool, earlier: Labelled | None, labels: Any) -> Labels | None:
    """The target's `Labels`, if the caller has them ready."""
    if is_first and labels is not None:
        return labels if isinstance(labels, Labels) and not target.classes else None
    if earlier is None:
        return None
    if not is_first:
        return earlier.outputs.get(target.name)
    plain = not (target.label or target.classes or target.unknown)
    same_kind = target.by_residue == (earlier.labels.residues is not None)
    return earlier.labels if target in earlier.targets[:1] or (plain and same_kind) else None


def _locate(
    target: Target, sources: Sequence[LabelSource], required: bool
) -> tuple[str, Sequence[Any]] | None:
    """The name of the first source that has the target's labels, and those."""
    for source in sources:
        if (cells := source.cells(target)) is not None:
            return source.name, cells
    if not required:
        return None
    where, columns = sources[0].name, [name for one in sources for name in one.columns]
    if target.label and columns:
        raise UserError(f"{where} has no column '{target.label}'. {suggest(target.label, columns)}")
    what = f"field '{target.label}'" if target.label else "labels"
    remedy = (
        "Give --labels TABLE, a 'label' column beside the sequences, label=NAME or --label-field "
        "for FASTA headers, or one file per class. Labels by residue need a recipe for them."
    )
    if target.by_residue:
        what = f"labels by residue for '{target.name}'"
        remedy = "Give three-line FASTA, or --labels with GFF3 or a table with a column of them."
    elif columns:
        remedy = f"Name their column with --label-field: one of {some(columns, 20)}."
    raise UserError(f"Found no {what} in {where}. {remedy}")


def _labels(
    target: Target,
    where: str,
    cells: Sequence[Any],
    proteins: Proteins,
    label_map: Mapping[str, str] | None,
    checked: bool,
) -> Labels:
    _check_count(proteins, cells, "labels")
    usable = proteins.has_known_residue().tolist()
    cells = [cell if is_usable else "" for cell, is_usable in zip(cells, usable, strict=True)]
    refuse_undecoded(map(str, cells), where)
    if target.by_residue:
        return target.labels([*map(_residue_cell, cells)], proteins)
    listed = [*target.classes, *(word for words in target.classes.values() for word in words)]
    names = class_names([*map(_protein_cell, cells)], where, label_map, {*map(label_key, listed)})
    if checked and not target.classes:
        refuse_non_classes(names, where)
    return target.labels(names, proteins)


def _protein_cell(label: Any) -> str:
    if isinstance(label, list | tuple) and (len(set(label)) < len(label) or set(label) == {0, 1}):
        raise UserError(f"A protein's labels are names, such as ['a', 'b']; not {label!r:.60}.")
    return as_cell(label)


def _residue_cell(labels: Any) -> Sequence[str]:
    if isinstance(labels, list | tuple | np.ndarray):
        return [*map(str, labels)]
    return "" if (text := as_cell(labels)) in ("NA", "N/A", "NaN") else text


def _check_count(proteins: Proteins, cells: Any, name: str) -> None:
    if len(cells) != len(proteins):
        raise UserError(f"There are {len(proteins):,} proteins but {len(cells):,} {name}.")


def _report(proteins: Proteins, rows: Bools, why: str) -> None:
    if rows.any():
        ids = proteins.ids[rows].tolist()
        log.warning("Left out %s %s: %s.", counted(len(ids), "protein"), why, some(ids))
