"""Three-line FASTA: a header, the sequence, and one label for each residue."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from operator import ne

_SAMPLE = 50


def is_labels(line: str, plainly: bool = False) -> bool:
    """Whether a line is made as labels are, of runs or of very few characters.

    Real proteins have repeats too, so some lines are labels only if they `plainly` are: long runs
    without the commonest residues of repeats.
    """
    changes = sum(map(ne, line, line[1:])) / max(len(line) - 1, 1)
    if plainly:
        return changes <= 0.3 and "A" not in line and "Q" not in line
    return changes <= 0.6 or (len(set(line)) <= 4 and len(line) >= 12)


def halves(widths: Sequence[int]) -> int:
    """How many lines make up the first half of a record, or 0 if no line ends there."""
    total = sum(widths)
    return next((n for n, size in enumerate(accumulate(widths), 1) if 2 * size == total), 0)


def has_label_lines(bodies: Iterable[str]) -> bool:
    """Whether most of a file's first records end in labels."""
    parts = [split_labels(body) for body in islice(bodies, _SAMPLE) if body.strip()]
    found = [
        labels
        for sequence, labels in parts
        if labels and is_labels(labels) and not is_labels(sequence.strip())
    ]
    if len(found) == 1:
        return len(parts) == 1 and len(found[0]) >= 15 and is_labels(found[0], plainly=True)
    return 2 * len(found) > len(parts)


def split_labels(body: str) -> tuple[str, str]:
    """The lines of a record's sequence, and its labels if it has any."""
    lines = body.split("\n")
    rows = [row for row, line in enumerate(lines) if line.strip()]
    texts = [lines[row].strip() for row in rows]
    if len(texts) < 2 or any(len(text.split()) > 1 for text in texts):
        return body, ""
    widths = [*map(len, texts)]
    if len(set(widths)) == 1 and all(map(is_labels, texts[1:])):  # further lines of labels
        return "\n".join(lines[: rows[1]]), texts[1]
    half = halves(widths) or halves([len(text.rstrip("*")) for text in texts])
    labels = "".join(texts[half or 1 :])
    fits = half and (is_labels(labels) or len(set(labels)) <= 8)
    # Labels of the wrong length are kept, so that training can say so.
    wrong = len(texts) == 2 and len(labels) >= 10 and is_labels(labels, plainly=True)
    return ("\n".join(lines[: rows[half or 1]]), labels) if fits or wrong else (body, "")
