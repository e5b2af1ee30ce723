"""GenBank, EMBL, GenPept and UniProt flat files, read by Biopython."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from protloc.data import limits
from protloc.data.errors import UserError, some
from protloc.io.sequences.headers import Missing, missing_ends, on_strand
from protloc.io.sequences.records import NoProteins, Records
from protloc.io.sequences.residues import pack
from protloc.io.tables import Table

FIRST_LINE = re.compile(r"^(LOCUS +\S+ +\S|ID {3}\S.*(;|\d+ (AA|BP)\.))", re.MULTILINE)
_RUN = 2048


class _Protein(NamedTuple):
    id: str
    sequence: str = ""
    description: str = ""
    missing: Missing = (False, False)
    location: str = ""
    fault: str = ""


def stream_flat_file(lines: Iterable[str], name: str) -> Iterator[Records]:
    """The proteins of each entry: its own sequence, or the translations of its CDS features."""
    found = ((line, one) for line, text in _entries(lines, name) for one in _proteins(text))
    count = 0
    while run := list(islice(found, _RUN)):
        numbers, proteins = [line for line, _ in run], [protein for _, protein in run]
        faults = {row: (0, one.fault) for row, one in enumerate(proteins) if one.fault}
        ids = [one.id or f"seq{n}" for n, one in enumerate(proteins, count + 1)]
        count += len(run)
        rows = [[id, one.location] for id, one in zip(ids, proteins, strict=True)]
        yield Records.of(
            name,
            pack([one.sequence for one in proteins], faults),
            ids,
            lambda row, line, numbers=numbers: numbers[row],  # type: ignore[misc]
            [one.description for one in proteins],
            {row: p.missing for row, p in enumerate(proteins) if p.missing != (False, False)},
            table=Table(name, ["id", "Subcellular location [CC]"], rows, numbers),
        )
    if not count:
        raise NoProteins(
            f"{name} holds DNA or RNA without a translated CDS feature. Download the annotated "
            "record, or find and translate its genes first."
        )


def _entries(lines: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """The text of each entry and its first line, so that a bad one takes no other along."""
    entry, first = io.StringIO(), 0
    for number, line in enumerate(lines, 1):
        if line.startswith(("LOCUS ", "ID   ")):
            if first:
                yield first, entry.getvalue()
            entry, first = io.StringIO(), number
        if line.strip() and entry.write(line) and entry.tell() > limits.ENTRY_BYTES:
            raise UserError(
                f"{name}, line {first}: an entry is past the limit of {limits.ENTRY_BYTES >> 30} "
                "GB. Give its proteins as FASTA."
            )
    if first:
        yield first, entry.getvalue()


def _proteins(text: str) -> list[_Protein]:
    from Bio import SeqIO

    first = text[: text.find("\n")]
    name = "".join(first.split()[1:2]).rstrip(";")
    if (end := text.find("\n//")) < 0:
        return [_Protein(name, fault="the entry is cut off before its '//'. Download it again")]
    form = "genbank" if first[0] == "L" else "swiss" if first.rstrip().endswith("AA.") else "embl"
    try:
        with warnings.catch_warnings(action="ignore"):
            entry = SeqIO.read(io.StringIO(f"{text[:end]}\n//\n"), form)
        if entry.annotations.get("molecule_type") == "protein" or " aa " in first:
            return [_own_protein(entry, form)]
        coding = (feature for feature in entry.features if feature.type == "CDS")
        return [found for n, one in enumerate(coding, 1) for found in _translation(entry, one, n)]
    except Exception as error:  # Biopython's parsers also fail with assertions and lookups
        cause = some([" ".join(str(error).replace(";", ",").split()) or type(error).__name__])
        return [_Protein(name, fault=f"the entry is damaged ({cause}). Download it again")]


def _own_protein(entry: Any, form: str) -> _Protein:
    description = re.sub(r" ?\{ECO[^}]*\}", "", entry.description)
    missing = missing_ends([description]).get(0, (False, False))
    if form == "swiss":
        cuts = {int(one.location.end) for one in entry.features if one.type == "NON_TER"}
        ends = 1 in cuts, len(entry) in cuts
        genes = [
            one.get("Name", "").split(" {")[0] for one in entry.annotations.get("gene_name", [])
        ]
        title = re.search("Full=([^;]*)", description)
        description = " ".join(
            filter(None, [entry.name, title[1] if title else description, *genes])
        )
    else:
        whole = [_open_ends(one.location) for one in entry.features if one.type == "Protein"]
        ends = any(start for start, _ in whole), any(end for _, end in whole)
    comments = entry.annotations.get("comment", "") if form == "swiss" else ""
    location = " ".join(re.findall("^SUBCELLULAR LOCATION:.*", comments, re.MULTILINE))
    return _Protein(entry.id, str(entry.seq), description, ends if any(ends) else missing, location)


def _translation(entry: Any, feature: Any, number: int) -> Iterator[_Protein]:
    said = {key: values[0] for key, values in feature.qualifiers.items() if values}
    name = said.get("protein_id") or said.get("locus_tag") or f"{entry.id}_{number}"
    words = dict.fromkeys(said.get(key, "") for key in ("locus_tag", "gene", "product"))
    description = " ".join(word for word in words if word not in ("", name))
    if "translation" in said:
        yield _Protein(name, said["translation"], description, _open_ends(feature.location))
    elif "pseudo" not in said and "pseudogene" not in said:
        fault = "this entry's CDS has no /translation. Translate it first"
        yield _Protein(name, description=description, fault=fault)


def _open_ends(location: Any) -> tuple[bool, bool]:
    from Bio.SeqFeature import AfterPosition, BeforePosition

    parts = location.parts if location else []
    left = any(isinstance(part.start, BeforePosition) for part in parts)
    right = any(isinstance(part.end, AfterPosition) for part in parts)
    return on_strand(left, right, reverse=bool(parts) and location.strand == -1)
