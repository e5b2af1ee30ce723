"""The one rule for what a record's sequence may look like.

A sequence is lines of letters, stops and gaps. A line may be numbered and set in blocks. Words
are letters too, so a line must also fit the lines around it: in its case, its letters and its
place in their wrapping. Whatever else a record holds is a `Misfit`, and is never read as residues.
"""

import re
from collections.abc import Sequence

from protloc.data.errors import some
from protloc.io.sequences.three_line import is_labels
from protloc.io.sequences.wrapping import (
    GENE_NAME,
    LABELS,
    PLACEHOLDERS,
    RARE,
    TEXT,
    WORD,
    WRAPS,
    is_even,
    is_message,
    odd_line,
)

_SYMBOLS = re.compile(r"[A-Za-z*.~-]*")
_BLOCKS_OF_TEN = re.compile(r" *(?:\d+ +)?((?:[A-Za-z]{10} ){3,}[A-Za-z]{1,10}) *")
_GLUED = re.compile(f"(?<=[A-NP-Z]{{10}})[A-Z][a-z]{{0,{WORD}}}o[a-z]{{0,{WORD}}}(?![a-z])")
_FOREIGN = re.compile(r"[^A-Za-z0-9\s,*.~-]")
_NAME = re.compile(r"(?=.*[A-Za-z])(?=.*[\d_|])(?!.*[A-Za-z]{15})[A-Za-z\d_|.:-]{2,40}")
_THREE_LETTERS = re.compile(
    "(?:(?:ala|arg|as[npx]|cys|gl[nuxy]|his|ile|leu|lys|met|phe|pro|se[cr]|t[ehy]r|trp|val|xaa)"
    r"[\s\d,*-]*){3,}",
    re.IGNORECASE,
)
_AS_TYPED = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # full-width forms
    **dict.fromkeys((*range(0x2010, 0x2016), 0x2212), ord("-")),
    **dict.fromkeys((*range(0x200B, 0x2010), 0x1A, 0xAD, 0x2060, 0xFEFF), None),  # invisible
}
BRING = "Bring the protein's sequence instead"


class Misfit(Exception):
    """The `line` of a record, counted from 0, that breaks the rule; the cause and the remedy."""

    def __init__(self, line: int, text: str, cause: str) -> None:
        self.line, self.note = line, f"'{some([text.strip()])}' {cause}".replace("; ", ", ")


def as_typed(text: str) -> str:
    """A text without what word processors and web pages put into it."""
    return text.translate(_AS_TYPED)


def is_name(text: str) -> bool:
    """Whether a word is spelled as gene names and accessions are: TP53, ALBU_HUMAN."""
    return bool(_NAME.fullmatch(text))


def read_sequence(text: str) -> str:
    """The letters, stops and gaps of a record."""
    return "".join(sequence_lines(text))


def sequence_lines(text: str) -> list[str]:
    """As `read_sequence`, line by line."""
    given, lines, count = text.split("\n"), {}, 0
    for number, line in enumerate(given):
        if _THREE_LETTERS.fullmatch(line.strip("0123456789 \t")):
            raise Misfit(number, line, "spells residues with three letters. Use one, as in MK")
        if not _SYMBOLS.fullmatch(line := line.strip()):
            tens = _BLOCKS_OF_TEN.fullmatch(line)
            line = tens[1].replace(" ", "") if tens else _without_layout(line, number, count)
        if "o" in line and "O" not in text and (glued := _GLUED.search(line)):
            raise Misfit(number, glued[0], TEXT)
        if line:
            lines[number] = line
            count += len(line)
    found = list(lines.values())
    if len(found) == 1 and _is_word(found[0]):
        raise Misfit(min(lines), found[0], f"is prose or a name, not sequence. {BRING}")
    spaced = [len(given[n].split()) > 1 for n in lines]
    if len(found) > 1 and (misfit := odd_line(found, spaced)):
        number = list(lines)[misfit[0]]
        raise Misfit(number, given[number], misfit[1])
    return found


def _without_layout(line: str, number: int, count: int) -> str:
    """A line without its numbers, spaces and quotes. `count` residues stand above it."""
    text = as_typed(line).strip()
    if number and text.startswith((";", "#", "!")):
        return ""
    text = text.strip("\"'\u201c\u201d\u2018\u2019`/;,=_ \t")
    if count < WORD and is_name(text):
        raise Misfit(number, line, f"is a name or accession. {BRING}")
    if foreign := _FOREIGN.search(text):
        if not re.search(f"[A-Za-z]{{{WORD}}}", text) and foreign[0].isascii():
            raise Misfit(number, line, TEXT)
        raise Misfit(number, foreign[0], "is not an amino acid letter. Correct it, or write X")
    blocks = re.sub(r"[\d,]", " ", text).split()
    if not _numbers_are_positions(text, count):
        if re.search(f"[A-Za-z]{{{WORD}}}", text):
            raise Misfit(number, line, "has a digit among its residues. Correct it, or write X")
        raise Misfit(number, line, LABELS if len(text) > WORD and is_labels(text) else TEXT)
    if len(blocks) > 1 and not _are_blocks(blocks, count):
        raise Misfit(number, line, TEXT)
    if len(blocks) > 1 and _are_several(blocks, text):
        raise Misfit(number, line, "could be several sequences. Give each its own record")
    return "".join(blocks)


def _numbers_are_positions(text: str, count: int) -> bool:
    """Each number must count the residues so far, or stand apart from a line's residues."""
    numbers, letters = list(re.finditer(r"\d+", text)), len(re.findall("[A-Za-z]", text))
    if len(numbers) > 1 and not letters:  # a ruler above the residues
        return all(number[0].endswith("0") and len(number[0]) < 8 for number in numbers)
    digits = 0
    for number in numbers:
        start, end = number.span()
        count += len(re.findall("[A-Za-z]", text[digits:start]))
        digits = end
        counts = len(number[0]) < 8 and int(number[0]) - count in (0, 1)
        apart = not (text[start - 1 : start] + text[end : end + 1]).strip(" \t\xa0,")
        if not (counts or (apart and letters and count + letters >= 10)):
            return False
    return True


def _are_blocks(blocks: Sequence[str], count: int) -> bool:
    """Whether what spaces part on a line are pieces of a sequence, and not words."""
    sizes, joined = [*map(len, blocks)], "".join(blocks)
    even = is_even(sizes)
    if min(sizes) >= WORD or (even and (len(blocks) > 3 or (count and sizes[0] == 10))):
        return True
    words = " ".join(block for block in blocks if len(block) < WORD)
    if RARE.search(words) or is_message(words):
        return False
    if joined.isupper():
        return bool(count) or len(joined) >= WORD or max(sizes) in (1, 10)
    return joined.islower() and (max(sizes) >= WORD or (even and sizes[0] == 10))


def _are_several(blocks: Sequence[str], text: str) -> bool:
    """Whether a line's pieces are a list of peptides or proteins."""
    sizes = [*map(len, blocks)]
    if min(sizes) <= GENE_NAME or sizes[0] in (10, *WRAPS) or re.search(r"\d", text):
        return False
    peptides = len(blocks) > 2 and max(sizes) < WORD
    proteins = all(block[0] in "Mm" for block in blocks) and sum(sizes) not in WRAPS
    return "," in text or peptides or proteins


def _is_word(line: str) -> bool:
    """Whether a record of one line is a word, such as 'Obsolete', and not a peptide."""
    word = line.rstrip(".")
    if word.lower() in PLACEHOLDERS or (GENE_NAME < len(word) < WORD and is_message(word)):
        return word != "NAN"
    if line.isupper() or len(line) >= WORD or "*" in line:
        return False
    return bool(RARE.search(line)) or (len(word) > 3 and word.isalpha() and word.istitle())
