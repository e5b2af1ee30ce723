"""FASTA text to records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from protloc.data import limits
from protloc.data.errors import UserError, some
from protloc.io.sequences.nucleotides import DNA_NOTE
from protloc.io.sequences.records import Records
from protloc.io.sequences.residues import pack
from protloc.io.sequences.rule import WORD, WRAPS, is_name
from protloc.io.sequences.three_line import has_label_lines, split_labels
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
    count, three_line = 0, False
    for text, line in _whole_records(chunks, name):
        title, *records = text.split("\n>")
        headers = [record.partition("\n")[0] for record in records]
        bodies = [record[len(header) :] for record, header in zip(records, headers, strict=True)]
        if not count:
            three_line = has_label_lines(bodies)
        run = _Run(name, title, headers, bodies, line).read(count, three_line)
        count += len(run.proteins)
        yield run


def _whole_records(chunks: Iterable[str], name: str) -> Iterator[tuple[str, int]]:
    """Pieces that start with a line feed, and how many lines of the file stand above each."""
    rest, line = "\n", 0
    for chunk in chunks:
        text = rest + chunk
        cut = text.rfind("\n", 0, max(text.rfind(">"), 0))
        cut = cut if cut > 0 and HEADER.match(text, cut) else text.rfind("\n>")
        if cut > 0:
            yield text[:cut], line
            line += text.count("\n", 0, cut)
        rest = text[max(cut, 0) :]
        if len(rest) > limits.RECORD_BYTES:
            raise UserError(
                f"{name}, line {line + 1}: a record is past the limit of "
                f"{limits.RECORD_BYTES >> 20} MB. Is this a genome?"
            )
    yield rest, line


class _Run:
    """Each body starts with the line feed that ends its header. So does the text above them."""

    def __init__(
        self, name: str, title: str, headers: list[str], bodies: list[str], above: int
    ) -> None:
        self.name, self.title, self.above = name, title, above
        self.headers, self.bodies = headers, bodies
        self.lines: list[int] = []
        self.faults: dict[int, tuple[int, str]] = {}

    def line_of(self, row: int, line: int) -> int:
        if not self.lines:
            heights = (body.count("\n") + 1 for body in self.bodies)
            self.lines = [*accumulate(heights, initial=self.above + self.title.count("\n") + 1)]
        return self.lines[row] + line

    def read(self, count: int, three_line: bool) -> Records:
        """The records, of which `count` came before."""
        if len(longest := max(self.headers, key=len, default="")) > limits.HEADER_LENGTH:
            raise UserError(
                f"{self.name}, line {self.line_of(self.headers.index(longest), 0)}: a header is "
                f"past the limit of {limits.HEADER_LENGTH:,} characters."
            )
        texts, labels = self._texts(three_line)
        packed = pack(texts)
        if (packed.faults or self.title.strip()) and self._take_apart(packed.faults):
            texts, labels = self._texts(three_line or has_label_lines(self.bodies))
            packed = pack(texts, self.faults)
        for row in [row for row in packed.faults if texts[row].rstrip() == _UNAVAILABLE]:
            del packed.faults[row]
        words = [header.split(None, 1) for header in self.headers]
        ids = [one[0] if one else f"seq{n}" for n, one in enumerate(words, count + 1)]
        descriptions = [one[1].rstrip() if len(one) > 1 else "" for one in words]
        if descriptions and descriptions[0].startswith("mol:"):  # as the PDB lists its chains
            for row in [row for row, text in enumerate(descriptions) if text.startswith("mol:na")]:
                packed.faults[row], packed.ends[row] = (1, DNA_NOTE), packed.starts[row]
        origin = {"headers": self.headers, "label_lines": labels}
        return Records.of(self.name, packed, ids, self.line_of, descriptions, None, **origin)

    def _texts(self, three_line: bool) -> tuple[Sequence[str], Sequence[str]]:
        if not three_line:
            return self.bodies, ()
        parts = [split_labels(body) for body in self.bodies]
        return [text for text, _ in parts], [labels for _, labels in parts]

    def _take_apart(self, faulty: Iterable[int]) -> bool:
        """Give a row of its own to each record that hides in a bad one, or above the first."""
        within = {
            row: _pieces(_Piece(self.headers[row], self.bodies[row], self.line_of(row, 0)))
            for row in faulty
        }
        first = next(iter(self.headers), "")
        pieces = _above_first_header(_pieces(_Piece(first, self.title, self.above), title=True))
        if not pieces and all(len(found) == 1 for found in within.values()):
            return False
        for row, (header, body) in enumerate(zip(self.headers, self.bodies, strict=True)):
            pieces += within.get(row) or [_Piece(header, body, self.line_of(row, 0))]
        self.headers, self.bodies = [p.header for p in pieces], [p.body for p in pieces]
        self.lines = [piece.line for piece in pieces]
        self.faults = {row: piece.fault for row, piece in enumerate(pieces) if piece.fault}
        return True


def _above_first_header(pieces: list[_Piece]) -> list[_Piece]:
    """A title is no record, but a sequence within it is one that has lost its header."""
    title, *found = pieces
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
    if _RESIDUES.fullmatch(line) and not len(line) < min(WORD, len(below), len(above) or WORD):
        return False
    word, own = line.split()[0], next(iter(header.split()), "")
    like_own = shape(word) == shape(own) and abs(len(word) - len(own)) <= 1
    if title:
        return (like_own and len(below) > 4) or len(below) >= WORD
    if not above:
        return False
    after_the_end = len(above) not in WRAPS or above.endswith("*")
    return like_own or is_name(word) or (after_the_end and below[0] in "Mm")
