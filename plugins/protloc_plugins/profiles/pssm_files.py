"""The text PSSMs that PSI-BLAST writes with -out_ascii_pssm, or blastpgp with -Q."""

import re
from itertools import takewhile
from pathlib import Path

import attrs
import numpy as np

from protloc import ALPHABET, Codes, Profile, UserError
from protloc.toolbox import read_text
from protloc_plugins.profiles.log_odds import aligned_codes
from protloc_plugins.profiles.residue_matching import locate

_LARGEST_FILE = 2**28
_HEADER = re.compile(r"^[ \t]*(?:[A-Z][ \t]+){19}[A-Z]\b.*\n", re.MULTILINE)


@attrs.frozen(eq=False)
class Pssm:
    """The codes of a PSSM's query, and its scores."""

    residues: Codes
    scores: Profile

    def profile_of(self, protein: Codes) -> Profile | None:
        """The scores, if they are this protein's."""
        first = locate(protein, self.residues)
        return None if first is None else self.scores[first:]


def read_pssm(path: Path) -> Pssm:
    return parse_pssm(read_text(path, _LARGEST_FILE), str(path))


def parse_pssm(text: str, name: str) -> Pssm:
    """The first 20 columns of scores, which may be three or four characters wide."""
    header = _HEADER.search(text)
    letters = header[0].split()[:20] if header else []
    if header is None or sorted(letters) != sorted(ALPHABET):
        raise UserError(
            f"{name} is not a text PSSM: no line names the 20 residues. Write one with "
            "psiblast -out_ascii_pssm."
        )
    # In narrow columns a score of -10 touches the one before it.
    lines = list(takewhile(str.strip, text[header.end() :].replace("-", " -").split("\n")))
    try:
        return _from_rows(lines, letters, 1)
    except ValueError:
        faulty = next((n for n, line in enumerate(lines) if not _is_row(line, n + 1)), 0)
        number = text.count("\n", 0, header.end()) + faulty + 1
        raise UserError(
            f"{name}, line {number}: expected position {faulty + 1}, a residue and 20 whole "
            "scores. The file is damaged or cut off; write it again."
        ) from None


def _from_rows(lines: list[str], letters: list[str], first: int) -> Pssm:
    if not lines:
        raise ValueError("no rows")
    layout = np.dtype([("position", np.int64), ("residue", "U2"), ("scores", np.int64, 20)])
    rows = np.loadtxt(lines, layout, comments=None, usecols=range(22), ndmin=1)
    residues = aligned_codes("".join(rows["residue"].tolist()))
    in_order = np.array_equal(rows["position"], np.arange(len(lines)) + first)
    if not in_order or len(residues) != len(lines):
        raise ValueError("rows out of order")
    scores = rows["scores"][:, [letters.index(residue) for residue in ALPHABET]]
    return Pssm(residues, scores.clip(-128, 127).astype(np.int8))


def _is_row(line: str, position: int) -> bool:
    try:
        _from_rows([line], list(ALPHABET), position)
    except ValueError:
        return False
    return True
