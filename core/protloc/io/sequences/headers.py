"""What a description says of its sequence: whether the start or the end is missing."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Missing: TypeAlias = tuple[bool, bool] | None
"""Whether the start and the end are missing. None is a fragment that does not say which."""

_HINTS = ("artial", "ragment", "type:internal", "location=")
_TRANSDECODER = re.compile(r"\btype:(5prime_partial|3prime_partial|internal)")
_PRODIGAL = re.compile(r"(?:# (-?1) # .*)?\bpartial=([01])([01])\b")
_NCBI_SIDES = re.compile(r"\[partial=([35',]+)\]")
_NCBI_LOCATION = re.compile(r"\[location=(complement)?([^\]]*[<>][^\]]*)\]")
_FRAGMENT = re.compile(
    r"\([Ff]ragments?\)|Flags:[\w ,;]*Fragment|(?:^|, )partial(?: [\[(]| cds| sequence|\.?$|;|,)"
)


def missing_ends(descriptions: Sequence[str]) -> dict[int, Missing]:
    """By row, as TransDecoder, Prodigal, UniProt and NCBI write it. Whole proteins are left out."""
    joined = "\n".join(descriptions)
    rows = {
        row
        for hint in _HINTS
        if hint in joined
        for row, text in enumerate(descriptions)
        if hint in text and "partial=00" not in text
    }
    found = {row: _missing(descriptions[row]) for row in rows}
    return {row: ends for row, ends in found.items() if ends != (False, False)}


def _missing(description: str) -> Missing:
    if found := _TRANSDECODER.search(description):
        return found[1] != "3prime_partial", found[1] != "5prime_partial"
    if found := _PRODIGAL.search(description):
        return on_strand(found[2] == "1", found[3] == "1", reverse=found[1] == "-1")
    if found := _NCBI_SIDES.search(description):
        return "5" in found[1], "3" in found[1]
    if found := _NCBI_LOCATION.search(description):
        return on_strand("<" in found[2], ">" in found[2], reverse=bool(found[1]))
    return None if _FRAGMENT.search(description) else (False, False)


def on_strand(left: bool, right: bool, reverse: bool) -> tuple[bool, bool]:
    """A gene's start and end, from the left and right of its contig."""
    return (right, left) if reverse else (left, right)


NOTES: Mapping[Missing, str] = {
    (True, False): "partial: its start is missing",
    (False, True): "partial: its end is missing",
    (True, True): "partial: its start and end are missing",
    None: "partial: a fragment, whose start or end is missing",
}
