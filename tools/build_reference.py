"""Write the bundled references of annotated relatives: python tools/build_reference.py DATA

DATA is the folder of public sets that docs/benchmarks.md describes. Only `swissprot` is read.
"""

import sys
from pathlib import Path
from typing import get_args

import numpy as np

from protloc import read_labelled
from protloc_plugins.references import Bundled, Reference, bundled_path


def main(data: Path) -> None:
    folder = data / "swissprot"
    everything = read_labelled(folder / "sequences.fasta.gz", folder / "labels.tsv")
    for name in get_args(Bundled):
        part = everything[np.array(everything.column("domain")) == name.rpartition("-")[2]]
        labels = part.labels.select(np.flatnonzero(part.labels.counts))
        percents = np.zeros(labels.matrix.shape, np.uint8)
        for row, cell in enumerate(part.column("soft")):
            for location, _, share in (item.partition("=") for item in cell.split(";")):
                percents[row, labels.classes.index(location)] = round(100 * float(share))
        # Rounding must not carry a location across the 50% that makes it a label.
        percents = np.where(labels.matrix, np.maximum(percents, 50), np.minimum(percents, 49))
        near_test = np.array(part.column("near_test")) == "1"
        Reference.of(part.proteins, labels, percents, near_test).save(path := bundled_path(name))
        print(f"{path.name}: {part.proteins}, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
