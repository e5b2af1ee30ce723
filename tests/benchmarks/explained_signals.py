"""How often the default model's top stretch lies where the sorting signal should be.

python tests/benchmarks/explained_signals.py DATA
"""

import sys
from pathlib import Path

import numpy as np

import protloc

data = Path(sys.argv[1]) / "scl2205"
source = protloc.read_labelled(data / "sequences.fasta.gz", data / "labels.tsv")
labels = dict(zip(source.proteins.sequences(), source.labels.names(), strict=True))
whole = [s for s in labels if s.startswith("M") and 100 <= len(s) <= 1000]
cases = {
    "Extracellular": (lambda s: labels[s] == "Secreted", lambda top, s: top.start <= 30),
    "Mitochondrion": (lambda s: labels[s] == "Mitochondrion", lambda top, s: top.start <= 30),
    "Peroxisome": (
        lambda s: labels[s] == "Peroxisome" and s.endswith("SKL"),
        lambda top, s: top.end == len(s),
    ),
}
for target, (belongs, in_place) in cases.items():
    members = [*filter(belongs, whole)]
    drawn = [members[row] for row in np.random.default_rng(0).permutation(len(members))[:20]]
    for identity in (None, 0):
        found = protloc.explain(drawn, target=target, organism="eukaryote", max_identity=identity)
        right = sum(in_place(top, one.sequence) for one in found for top in one.stretches[:1])
        print(f"{target}, max_identity={identity}: {right} of {len(drawn)} at the right end")
