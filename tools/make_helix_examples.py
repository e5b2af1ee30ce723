"""Writes docs/examples/helices.fasta: made-up proteins with a label for each residue."""

from pathlib import Path

import numpy as np

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")
# Rough percentages: a helix is mostly hydrophobic, and a loop is like any soluble protein.
HELIX = [12, 2, 1, 1, 9, 9, 1, 12, 1, 18, 4, 1, 2, 1, 1, 5, 5, 11, 2, 3]
LOOP = [8, 2, 6, 7, 4, 7, 2, 5, 6, 9, 2, 4, 5, 4, 6, 7, 5, 7, 1, 3]


def protein(helices: int, random: np.random.Generator) -> tuple[str, str]:
    """A sequence and its labels: H for a helix, a dot for a loop and U for not known."""
    labels = "U" * random.integers(0, 12) + "." * random.integers(10, 40 if helices else 200)
    for _ in range(helices):
        labels += "H" * random.integers(18, 26) + "." * random.integers(8, 45)
    shares = {
        label: np.divide(one, sum(one))
        for label, one in zip("H.U", (HELIX, LOOP, LOOP), strict=True)
    }
    rest = "".join(random.choice(LETTERS, p=shares[label]) for label in labels[1:])
    return "M" + rest, labels


def main() -> None:
    random = np.random.default_rng(0)
    lines = []
    for number in range(80):
        lines += [
            f">synthetic{number + 1} made up, not a real protein",
            *protein(number % 5, random),
        ]
    path = Path(__file__).parents[1] / "docs" / "examples" / "helices.fasta"
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
