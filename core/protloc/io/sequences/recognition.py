"""Telling sequences from the other things that users bring by mistake."""

import re

from protloc.data.errors import UserError, some
from protloc.io.sequences.records import NoProteins, Records
from protloc.io.sequences.residues import pack
from protloc.io.sequences.rule import BRING, sequence_lines
from protloc.io.sequences.wrapping import GENE_NAME, WRAPS
from protloc.io.tables import NoRows

_OTHER_FORMATS = {
    r"<[!?a-zA-Z]": "HTML or XML, perhaps an error page from a download",
    r"@.*\n.*\n\+": "FASTQ, which holds DNA reads",
    r"\{\\rtf": "rich text (RTF)",
    r"%PDF": "a PDF document",
    r">[PF]1;": "in PIR format",
    r"CLUSTAL|# STOCKHOLM": "an alignment",
    r"##gff": "GFF, which says where genes lie",
}
_REMEDY = "Give protein sequences as FASTA, or as a table with a 'sequence' column."


def refuse_other_formats(start: str, name: str) -> None:
    """Judge a file by its start."""
    start = start.lstrip()
    if not start:
        raise NoRows(f"{name} is empty. {_REMEDY}")
    for pattern, what in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise NoProteins(f"{name} is {what}. {_REMEDY}")


def bare_sequence(text: str, name: str) -> Records:
    """The one sequence in a text without a header."""
    lines = [line for line in text.split("\n") if not line.lstrip().startswith((";", "#", "!"))]
    lines = [line for line in lines if re.search("[A-Za-z]", line)]
    if not lines:
        raise NoProteins(f"{name} holds no sequence. {_REMEDY}")
    packed = pack(["\n" + text])
    if _is_table([line[:5000] for line in lines[:3]], is_sequence=not packed.faults):
        raise NoProteins(
            f"{name} is a table without a 'sequence' column; it starts: {some(lines[:1])} "
            "Names and accessions are not enough: add that column, or give FASTA."
        )
    plain = all(re.fullmatch(r"\s*[A-Za-z]+\*?\s*", line) for line in lines)
    if len(lines) > 1 and not packed.faults:
        _refuse_several(sequence_lines("\n" + text), name)
    elif len(lines) > 1 and plain and "DNA" not in packed.faults[0][1]:
        _refuse_several([line.strip() for line in lines], name)
    if packed.rare and packed.ends[0] - packed.starts[0] <= GENE_NAME:
        packed.reject(0, (1, f"'{some([lines[0].strip()])}' looks like a gene's name. {BRING}"))
    return Records.of(name, packed, ["seq1"], lambda row, line: line)


def _is_table(lines: list[str], is_sequence: bool) -> bool:
    """Whether lines are rows of cells. A numbered sequence has tabs too, and prose has commas."""
    cell = "[A-Za-z]" if is_sequence else r"\w"
    if min(len(re.findall(rf"[^\t,;]*{cell}[^\t,;]*", line)) for line in lines) < 2:
        return False
    return len(lines) > 1 or (not is_sequence and bool(re.match(r"\s*\w+[\t,;]", lines[0])))


def _refuse_several(lines: list[str], name: str) -> None:
    """Refuse lines that are not plainly one wrapped protein."""
    *widths, last = map(len, lines)
    if not widths:
        return
    wrapped = len(set(widths)) == 1 and last <= widths[0] and widths[0] in WRAPS
    all_alike = last == widths[0] and last not in (60, 70, 80)
    starts = sum(line[0] in "Mm" for line in lines[1:])
    if not wrapped or all_alike or starts > max(len(widths) / 2, last != widths[0]):
        raise UserError(
            f"{name} has {len(lines):,} lines and no '>' header, so they could be one protein or "
            "several. Put a line such as '>name' above each protein. If they are names of genes, "
            "bring the sequences instead."
        )
