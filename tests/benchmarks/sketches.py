"""How many relatives a model's sketch recognises, by DIAMOND's identity. Takes a FASTA file."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import protloc
from protloc.learning.sketches import resemble, sketch_of

proteins = protloc.read(sys.argv[1])
order = np.random.default_rng(0).permutation(len(proteins))
tested, trained = proteins[order[:1500]], proteins[order[1500:]]
with tempfile.TemporaryDirectory() as folder:
    for name, part in (("tested", tested), ("trained", trained)):
        records = (f">{row}\n{text}\n" for row, text in enumerate(part.sequences()))
        Path(folder, f"{name}.fasta").write_text("".join(records))
    for command in (
        "makedb --in trained.fasta",
        "blastp -q tested.fasta --sensitive -o hits --outfmt 6 qseqid pident length qlen slen",
    ):
        words = ["diamond", *command.split(), "-d", "trained", "-p", "1", "--quiet"]
        subprocess.run(words, cwd=folder, check=True)
    hits = np.loadtxt(Path(folder, "hits"))
rows, covered = hits[:, 0].astype(int), hits[:, 2] >= hits[:, 3:].min(axis=1) / 2
best = np.zeros(len(tested))
np.maximum.at(best, rows[covered], hits[covered, 1])
bands = {
    f"from {a}%": (best >= a) & (best < b) for a, b in ((70, 101), (50, 70), (40, 50), (30, 40))
}
found = resemble(tested, sketch_of(trained))
for band, members in {**bands, "no hit": ~np.isin(np.arange(len(tested)), rows)}.items():
    print(f"{band}\t{members.sum()}\t{found[members].mean():.3f}")
