"""From labels as people write them to the names of classes."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from protloc.data.errors import UserError, some
from protloc.data.labels import SEPARATOR, label_key
from protloc.io.locations import is_uniprot_text, location_of, uniprot_locations
from protloc.io.tables import as_cell, find_column, read_table
from protloc.running.context import log

READY_MAP = "locations"
"""In place of a table: map synonyms of the bundled models' locations to their names."""

_NO_LABEL = {
    *("", "?", "na", "nan", "null", "unknown", "nd", "tbd", "missing", "undetermined"),
    *("notavailable", "notdetermined", "unlabelled", "unlabeled"),
}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_NUMBER = re.compile(r"[+\-\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)? ?%?")
_MEASURE = re.compile(rf"[<>~\u2264\u2265]?=? ?(?P<number>{_NUMBER.pattern}) ?(?P<unit>\D{{0,6}})")
_LIST = re.compile(r"""(c\(|[\[({])\s*((['"]).*\3)?\s*,?[\])}]""")
_JOINT = re.compile(r"\s*(?:[,|/&\n]|\band\b|\s\+\s)\s*")


def read_label_map(source: Any) -> Mapping[str, str] | None:
    """The class of each `label_key`, from a dict or a table of two columns; None for READY_MAP."""
    if source is None or str(source) == READY_MAP:
        return {} if source is None else None
    if hasattr(source, "items"):
        name, pairs = "The label map", [(as_cell(a), as_cell(b)) for a, b in source.items()]
    else:

        def is_header(cells: list[str]) -> bool:
            return {"label", "class"} <= set(map(str.lower, cells))

        needs = "the columns 'label' and 'class'"
        is_row = [lambda cells: sum(map(bool, cells)) == 2]
        table = read_table(source, is_header, needs, is_row, "strict")
        named = [find_column(table.columns, [column]) for column in ("label", "class")]
        places = [place for place in named if place is not None] or [0, 1]
        name, pairs = table.name, [*zip(*map(table.cells, places), strict=True)]
    classes: dict[str, str] = {}
    for label, given in (pair for pair in pairs if pair[0]):
        key = label_key(whole_number(label))
        if label_key(first := classes.setdefault(key, given)) != label_key(given):
            raise UserError(f"{name} maps '{label}' to both '{first}' and '{given}'. Keep one.")
    return classes


def class_names(
    cells: Sequence[str], where: str, label_map: Mapping[str, str] | None, named: Collection[str]
) -> list[str]:
    """Each cell as its classes joined by ';', or '' for none.

    The labels that a recipe has `named`, by their `label_key`, are taken as they stand.
    """
    distinct = list(dict.fromkeys(cells))
    taken = {*named, *(label_map or ())}
    uniprot = any(map(is_uniprot_text, distinct))
    parts = {cell: _parts(cell, uniprot) for cell in distinct}
    alone = list(dict.fromkeys(part for found in parts.values() for part in found))
    absent = _no_labels(alone)
    split = _joined_labels([part for part in alone if part not in absent], taken, where)

    def classes(label: str) -> list[str]:
        key = label_key(label)
        if label_map and key in label_map:
            return label_map[key].split(SEPARATOR)
        if label in absent and key not in taken:
            return []
        if label in split:
            return [name for part in split[label] for name in classes(part)]
        name = " ".join(label.split())
        return [name if label_map is not None else location_of(name) or name]

    names = {
        cell: SEPARATOR.join(dict.fromkeys(n for part in found for n in classes(part) if n.strip()))
        for cell, found in parts.items()
    }
    if label_map:
        given = {label_key(one) for name in label_map.values() for one in name.split(SEPARATOR)}
        found = {one: None for name in names.values() if name for one in name.split(SEPARATOR)}
        if unmapped := [name for name in found if label_key(name) not in given]:
            log.warning("Not in the label map, so classes of their own: %s.", some(unmapped))
    return [names[cell] for cell in cells]


def refuse_undecoded(labels: Iterable[str], where: str) -> None:
    """A file of sequences may have other bytes in its descriptions, but not in its labels."""
    if damaged := [label for label in labels if "\N{REPLACEMENT CHARACTER}" in label]:
        raise UserError(
            f"{where}: the label '{some(damaged[:1])}' is not UTF-8 text. Save it as UTF-8 "
            "(in Excel, 'CSV UTF-8')."
        )


def _parts(cell: str, uniprot: bool) -> list[str]:
    if uniprot and (is_uniprot_text(cell) or cell.endswith(".")) and label_key(cell) != "nd":
        return uniprot_locations(cell)
    if _LIST.fullmatch(cell):  # a list, as pandas or R writes one into a cell
        return [name for _, name in re.findall(r"""(['"])(.*?)\1""", cell)]
    return [whole_number(part.strip()) for part in cell.split(SEPARATOR) if part.strip()]


def whole_number(label: str) -> str:
    """1 for 1.0 or 1.000e+00, as programs save a column of numbers. Other labels stay."""
    text = label.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?\d+(\.0+|,00?)|[+-]?\d(\.\d+)?[eE]\+0\d", text):
        number = float(text.replace(",", "."))
        return str(int(number)) if number.is_integer() else text
    return text


def is_no_label(label: str) -> bool:
    """Whether a cell says that nothing is known, or holds a spreadsheet's error."""
    return label_key(label) in _NO_LABEL or bool(_SPREADSHEET_ERROR.fullmatch(label))


def _no_labels(labels: Sequence[str]) -> set[str]:
    """Those that mean 'no label'. 'none' and 'inf' can be classes, and '-' is one beside '+'."""
    absent = set(filter(is_no_label, labels))
    if "+" not in labels:
        absent |= {label for label in labels if not label.strip("-.?\u2013\u2014")}
    nones = {label for label in labels if label.lower() == "none"}
    endless = {label for label in labels if re.fullmatch("(?i)[+-]?inf(inity)?", label)}
    others = set(labels) - absent - nones - endless
    if others and all(map(_NUMBER.fullmatch, others)):
        absent |= endless
    plain = len(others) > 1 and all(_NUMBER.fullmatch(one) or location_of(one) for one in others)
    return absent | (nones if plain else nones & {"None"})


def _joined_labels(
    labels: Sequence[str], taken: Collection[str], where: str
) -> dict[str, list[str]]:
    """The labels that are several, such as 'Nucleus, Cytoplasm', with their parts."""
    pieces = {
        label: [*filter(None, _JOINT.split(label))]
        for label in labels
        if not (_NUMBER.fullmatch(label) or location_of(label) or label_key(label) in taken)
    }
    keys, split = {*map(label_key, labels), *taken}, {}
    for label, parts in pieces.items():
        known = [label_key(part) in keys or bool(location_of(part)) for part in parts]
        places = {location_of(part) or part for part in parts}
        turned = label_key(",".join(parts[::-1])) in keys
        if len(parts) > 1 and (all(known) or turned) and len(places) == len(parts):
            split[label] = parts
        elif len(parts) > 1 and any(known) and re.search("[,|]", label):
            raise UserError(
                f"{where}: '{some([label])}' could be one class or several. Join several with "
                "';', or give its class in a table with --label-map."
            )
    if split:
        log.warning("Read as several labels each: %s.", some([f"'{one}'" for one in split]))
    return split


def refuse_non_classes(names: Sequence[str], where: str) -> None:
    """Refuse measurements, and whatever else has nearly as many values as proteins."""
    labelled = [name for name in names if name]
    parts = (part for name in dict.fromkeys(labelled) for part in name.split(SEPARATOR))
    classes = list({label_key(part): part for part in parts}.values())
    measures = [*filter(None, map(_MEASURE.fullmatch, classes))]
    one_unit = len({measure["unit"] for measure in measures} - {""}) < 2
    numbers = [measure["number"] for measure in measures if one_unit or not measure["unit"]]
    whole = [int(name) for name in numbers if re.fullmatch(r"[+-]?\d{1,18} ?", name)]
    crowded = len(classes) >= 8 and len(classes) > 0.6 * len(labelled)
    found = f"{len(classes):,} values for {len(labelled):,} proteins ({some(classes, 3)})"
    if len(numbers) > 0.9 * len(classes):
        fractions = len(whole) < len(numbers)
        scattered = not fractions and max(whole) - min(whole) > 2 * len(whole)
        few = fractions and len(classes) > min(max(3, len(labelled) / 2), 9)
        if crowded or few or (scattered and len(classes) > 20):
            raise UserError(
                f"{where}: the labels are measurements, not classes: {found}. protloc learns "
                "classes, so cut them into a few, such as low and high. If the numbers do name "
                "classes, put a letter before each."
            )
    if crowded and 2 * sum(bool(location_of(name)) for name in classes) < len(classes):
        raise UserError(
            f"{where}: the labels have nearly as many classes as proteins: {found}. Name the "
            "column of classes with --label-field, or group them with --label-map."
        )
