"""Telling sequences from the other things that users bring by mistake."""

import re
import statistics

from protloc.data.errors import UserError, some

_OTHER_FORMATS = {
    r"<[!?a-zA-Z]": "HTML or XML, perhaps an error page from a download",
    r"@.*\n.*\n\+": "FASTQ, which holds DNA reads",
    r"\{\\rtf": "rich text (RTF)",
    r"%PDF": "a PDF document",
    r">[PF]1;": "in PIR format",
    r"LOCUS +\S|ID {3}\S": "a GenBank or UniProt flat file",
    r"CLUSTAL|# STOCKHOLM": "an alignment",
}
_THREE_LETTER = re.compile(
    r"(?:(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)"
    r"[- ]?){4}|(?:(?:ALA|ARG|AS[NP]|CYS|GL[NUY]|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL)"
    r"[- ]){4}"
)
_WRAPS = {*range(30, 130, 10), 64, 72, 75, 76, 79}
"""The widths at which programs wrap a sequence."""
_REMEDY = "Give protein sequences as FASTA, or as a table with a 'sequence' column."


def refuse_other_formats(start: str, name: str) -> None:
    """Judge a file by its start."""
    start = start.lstrip()
    if not start:
        raise UserError(f"{name} is empty. {_REMEDY}")
    for pattern, what in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise UserError(f"{name} is {what}. {_REMEDY}")


def refuse_words(text: str, name: str, fewest_words: int) -> None:
    """Refuse prose or three-letter codes, which would otherwise be read as residues."""
    text = text[:5000]
    if _THREE_LETTER.search(text):
        raise UserError(f"{name} spells residues with three letters (Met Lys). Use one (MK).")
    words = re.sub(r"[^A-Za-z\s]", "", text).split()
    if len(words) < fewest_words:
        return
    letters, sizes = "".join(words), [len(word) for word in words]
    rare = sum(map(letters.upper().count, "BJOUZ")) / len(letters)
    short = statistics.median(sizes) < 9
    ragged = len(set(sizes[:-1])) > 1 and bool(re.search("[A-Za-z][,.]? +[A-Za-z]", text))
    several = len(words) > 1
    if short and ((rare > 0.04 and several) if letters.isupper() else (rare > 0.04 or ragged)):
        raise UserError(f"{name} is prose, not protein sequence. {_REMEDY}")


def bare_sequence(text: str, name: str) -> str:
    """The one sequence in a text without a header."""
    lines = [line for line in text.split("\n") if not line.lstrip().startswith((";", "#", "!"))]
    lines = [line for line in lines if re.search("[A-Za-z]", line)]
    if not lines:
        raise UserError(f"{name} holds no sequence. {_REMEDY}")
    cells = [len(re.findall(r"[^\t,;]*[A-Za-z][^\t,;]*", line[:5000])) for line in lines[:3]]
    if min(cells) > 1 and (len(lines) > 1 or re.match(r"\s*[A-Za-z_]+\d", lines[0])):
        raise UserError(
            f"{name} is a table without a 'sequence' column; it starts: {some(lines[:1])} "
            "Add that column, or give FASTA."
        )
    refuse_words("\n".join(lines), name, fewest_words=1)
    *widths, last = (len(re.sub("[^A-Za-z]", "", line)) for line in lines)
    if widths and (len(set(widths)) > 1 or last > widths[0] or widths[0] not in _WRAPS):
        raise UserError(
            f"{name} has {len(lines):,} lines and no '>' header, so they could be one protein or "
            "several. Put a line such as '>name' above each protein."
        )
    return "".join(lines)
