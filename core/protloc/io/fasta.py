"""FASTA text to headers and sequences."""

import re
from collections.abc import Iterable, Iterator

from protloc.data import limits
from protloc.data.errors import UserError

# A byte-order mark stands before a header where files were joined.
HEADER = re.compile("\n[ \t\xa0\ufeff\u200b]*>([^\n]*)")
_COMMENT = re.compile("\n[ \t]*[;#!][^\n]*")
_LOST_HEADER = re.compile(r"\n(?:[a-z]{2,3}\|\w+|[^\n\0]{0,500}\b[A-Z]{2}=\w)")
_UNAVAILABLE = "\nSequence unavailable"  # what Ensembl BioMart writes for an empty record


def stream_fasta(chunks: Iterable[str], name: str) -> Iterator[tuple[list[str], list[str]]]:
    """Runs of whole records, as headers and raw sequence text."""
    rest, line = "\n", 0
    for chunk in chunks:
        text = rest + chunk
        cut = max(text.rfind("\n>"), text.rfind("\n >"))
        if cut > 0:
            yield _records(text[:cut], name, line)
            line += text.count("\n", 0, cut)
        rest = text[max(cut, 0) :]
        if len(rest) > limits.RECORD_BYTES:
            raise UserError(
                f"{name}, line {line + 1}: a record is past the limit of "
                f"{limits.RECORD_BYTES >> 20} MB. Is this a genome?"
            )
    yield _records(rest, name, line)


def _records(text: str, name: str, line: int) -> tuple[list[str], list[str]]:
    def refuse(piece: str, cause: str) -> UserError:
        number = line + text.count("\n", 0, text.index(piece) + 1)
        return UserError(f"{name}, line {number}: {cause}")

    title, *parts = HEADER.split(text)
    headers, bodies = parts[::2], parts[1::2]
    if headless := re.search(r"\n[A-Za-z]{25,}\*?[ \t]*(?![^\n])", title):
        raise refuse(headless[0], "a sequence stands before the first header. Give it a '>' line.")
    if len(longest := max(headers, key=len, default="")) > limits.HEADER_LENGTH:
        raise refuse(longest, f"a header is past the limit of {limits.HEADER_LENGTH:,} characters.")
    joined = "\0".join(bodies)
    if ";" in joined or "#" in joined or "!" in joined or _UNAVAILABLE in joined:
        joined = _COMMENT.sub("", joined.replace("\0", "\n\0")).replace(_UNAVAILABLE, "")
        bodies = joined.split("\0")
    if (place := joined.find(">")) >= 0:
        raise refuse(
            joined[joined.rfind("\n", 0, place) : place + 1],
            "'>' stands inside a sequence line, as when files are joined without a line break. "
            "Start each header on a line of its own.",
        )
    if ("|" in joined or "=" in joined) and (lost := _LOST_HEADER.search(joined)):
        raise refuse(lost[0], "this looks like a header, or its second line. Start it with '>'.")
    return headers, bodies
