"""FASTA text to records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from protloc.data import limits
from protloc.data.errors import UserError, some
from protloc.io.sequences.lines import Lines
from protloc.io.sequences.nucleotides import DNA_NOTE
from protloc.io.sequences.records import Records
from protloc.io.sequences.residues import Packed, pack, pack_lines
from protloc.io.sequences.rule import is_name
from protloc.io.sequences.three_line import has_label_lines, split_labels
from protloc.io.sequences.wrapping import WORD, WRAPS, is_message
from protloc.io.table_layout import shape

# A byte-order mark stands before a header where files were joined, and a quote where a
# spreadsheet saved them.
HEADER = re.compile('\n[ \t\xa0\ufeff\u200b"]*>')
_JOINED = re.compile(r"([A-Za-z*]+)[\ufeff\x1a]?>(?![A-Z*]+$)(.+)")
_RESIDUES = re.compile(rf"\s*(?:[A-Z*-]+|[A-Za-z*.-]{{{WORD},}})\s*")
_UNAVAILABLE = "\nSequence unavailable"  # what Ensembl BioMart writes for an empty record


class _Piece(NamedTuple):
    """A record that was found within the text of another."""

    header: str
    body: str
    line: int
    fault: tuple[int, str] | None = None


def stream_fasta(chunks: Iterable[str], name: str) -> Iterator[Records]:
    """Runs of whole records."""
    rest, above, count, three_line = "", 0, 0, False
    for chunk, following in pairwise(chain(chunks, [""])):
        text = rest + (chunk if following else chunk + "\n")
        cut = _last_header(text) if following else len(text)
        if cut:
            lines = Lines.of_fasta(text[:cut])
            if not count:
                three_line = has_label_lines(lines[row] for row in range(len(lines)))
            if len((run := _records(lines, name, above, count, three_line)).proteins):
                yield run
            above, count = above + len(lines.starts) - 1, count + len(run.proteins)
        if len(rest := text[cut:]) > limits.RECORD_BYTES:
            raise UserError(
                f"{name}, line {above + 1}: a record is past the limit of "
                f"{limits.RECORD_BYTES >> 20} MB. Is this a genome?"
            )


def _last_header(text: str) -> int:
    """Where the last record starts, which may go on in the next chunk."""
    cut = text.rfind("\n", 0, max(text.rfind(">"), 0))
    return 1 + (cut if cut >= 0 and HEADER.match(text, cut) else text.rfind("\n>"))


def _records(lines: Lines, name: str, above: int, count: int, three_line: bool) -> Records:
    """The records of a run, before which stand `above` lines and `count` records."""
    numbers, labels = (lines.tops + above).data, list[str]()
    widths = lines.starts[lines.tops] - lines.starts[lines.tops - 1] - 2
    if widths.max(initial=0) > limits.HEADER_LENGTH:
        raise UserError(
            f"{name}, line {numbers[widths.argmax()]}: a header is past the limit of "
            f"{limits.HEADER_LENGTH:,} characters."
        )
    packed = pack_lines(lines)
    title = "\n" + lines.text[: lines.starts[lines.tops[0] - 1] if len(lines) else None]
    if packed.faults or three_line or title.strip():
        headers = lines.headers()
        pieces = _above_first_header(_Piece("".join(headers[:1]), title, above))
        for row, header in enumerate(headers):
            record = _Piece(header, lines[row], numbers[row])
            pieces += _pieces(record) if row in packed.faults else [record]
        numbers = np.array([piece.line for piece in pieces], dtype=np.int64).data
        packed, labels = _pack_pieces(pieces, three_line)
        ids, descriptions = _split_headers([piece.header for piece in pieces], count)
    else:
        ids, rests = lines.split_headers()
        descriptions = [*map(str.strip, rests)]
        if not (all(ids) and lines.text.isascii()):
            ids, descriptions = _split_headers(lines.headers(), count)
    for row in (packed.starts == packed.ends).nonzero()[0].tolist():
        if row not in packed.faults and re.search(rf"[A-Z]{{{WORD}}}", descriptions[row]):
            packed.reject(row, (0, "the sequence stands on the header's line. Start a new one"))
    if descriptions and descriptions[0].startswith("mol:"):  # as the PDB lists its chains
        for row in [row for row, text in enumerate(descriptions) if text.startswith("mol:na")]:
            packed.reject(row, (1, DNA_NOTE))
    return Records.of(
        name, packed, ids, lambda row, n: numbers[row] + n, descriptions, label_lines=labels
    )


def _split_headers(headers: Sequence[str], count: int) -> tuple[list[str], list[str]]:
    """The ids, and what follows them."""
    ids, descriptions = list[str](), list[str]()
    for header in headers:
        words = header.split(None, 1)
        ids.append(words[0] if words else f"seq{count + len(ids) + 1}")
        descriptions.append(words[1].rstrip() if len(words) > 1 else "")
    return ids, descriptions


def _pack_pieces(pieces: Sequence[_Piece], three_line: bool) -> tuple[Packed, list[str]]:
    texts = ["" if piece.body.rstrip() == _UNAVAILABLE else piece.body for piece in pieces]
    faults = {row: piece.fault for row, piece in enumerate(pieces) if piece.fault}
    if not three_line:
        return pack(texts, faults), []
    parts = [*map(split_labels, texts)]
    return pack([text for text, _ in parts], faults), [labels for _, labels in parts]


def _above_first_header(text: _Piece) -> list[_Piece]:
    """A title is no record, but a sequence within it is one that has lost its header."""
    title, *found = _pieces(text, title=True)
    if lost := re.search(r"\n(?:[A-Za-z]{25,}|[AC-IK-NP-TV-Y]{15,})\*?[ \t]*(?![^\n])", title.body):
        cause = "a sequence stands before the first header. Give it a '>' line"
        fault = title.body.count("\n", 0, lost.start() + 1), cause
        return [_Piece("", "", title.line, fault), *found]
    return found


def _pieces(record: _Piece, title: bool = False) -> list[_Piece]:
    """A record, parted at each header that is indented, has lost its '>' or shares its line."""
    lines, pieces, top = record.body.split("\n"), [record], 0
    for number, line in enumerate(lines):
        ending = fault = None
        if indented := HEADER.match("\n" + line):
            header = line[indented.end() - 1 :].rstrip('"' if '"' in indented[0] else "")
        elif not title and (joined := _JOINED.fullmatch(line)):
            header = joined[2]
            ending = number - top, "'>' stands inside a sequence line. Start a new line before it"
        elif _is_lost_header(lines, top, number, pieces[-1].header, title and not top):
            header = line.strip()
            fault = 0, f"'{some([header.split()[0]])}' looks like a header. Start it with '>'"
        else:
            continue
        body = "\n".join(["", *lines[top + 1 : number]])
        pieces[-1] = pieces[-1]._replace(body=body, fault=pieces[-1].fault or ending)
        pieces.append(_Piece(header, "", record.line + number, fault))
        top = number
    pieces[-1] = pieces[-1]._replace(body="\n".join(["", *lines[top + 1 :]]))
    return pieces


def _is_lost_header(lines: Sequence[str], top: int, row: int, header: str, title: bool) -> bool:
    """Whether a line stands between two proteins, and not within the one under line `top`."""
    line, below = lines[row].strip(), "".join(lines[row + 1 : row + 2]).strip()
    if not line or line[0] in ";#!" or not _RESIDUES.fullmatch(below):
        return False
    above = next((lines[n].strip() for n in range(row - 1, top, -1) if lines[n].strip()), "")
    if _RESIDUES.fullmatch(line) and (
        len(line) >= min(WORD, len(below)) or not _RESIDUES.fullmatch(above or "M")
    ):
        return False
    words, own = line.split(), header.split() or [""]
    like_own = shape(words[0]) == shape(own[0])
    if title:
        return (like_own and len(below) > 4) or len(below) >= WORD
    full = max(len(lines[top + 1].strip()), len("".join(lines[row + 2 : row + 3]).strip()))
    # Text that a program wrote into the middle of a line leaves two pieces of a full one.
    if not above or (len(above) + len(below) == full and full in WRAPS):
        return bool(above) and like_own and is_name(words[0])
    as_long = len(words) == len(own)
    serial = words[0].isdecimal() or (len(words[0] + own[0]) == 2 and as_long)
    if is_name(words[0]) or (like_own and serial):
        return True
    # Plain words could as well be a message within a protein, so there must be more to go by.
    after_the_end = len(above) not in WRAPS or len(above) < full or above.endswith("*")
    signs = after_the_end, below[0] in "Mm", like_own and as_long
    return sum(signs) > 1 and not re.search(r"\d", own[0]) and not is_message(line)
