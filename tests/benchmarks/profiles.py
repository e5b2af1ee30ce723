"""Profiles from the embedded engine beside PSI-BLAST's, in three rounds at E = 0.001.

    python tests/benchmarks/profiles.py FASTA LABELS [QUERIES [TARGETS [SEED]]]

Random test rows of the `split` column search the training rows. Times are CPU seconds.
"""

import os
import sys

import numpy as np

import protloc

data = protloc.read_labelled(*sys.argv[1:3])
count, size, seed = [*map(int, sys.argv[3:]), *[60, len(data.proteins), 0][len(sys.argv) - 3 :]]
marked, random = data.marked_test("split"), np.random.default_rng(seed)
queries = data.proteins[random.permutation(np.flatnonzero(marked))[:count]]
targets = data.proteins[random.permutation(np.flatnonzero(~marked))[:size]]
search, context = protloc.Search(0.001, 3), protloc.Context()


def profiles(engine, queries):
    start = sum(os.times()[:4])
    found = dict(protloc.create(engine).profiles(queries, targets, search, context))
    return {row: one for row, one in found.items() if one is not None}, sum(os.times()[:4]) - start


profiles("embedded", targets[:1])
(ours, seconds), (theirs, peer) = profiles("embedded", queries), profiles("blast", queries)
both = ours.keys() & theirs.keys()
print(f"{queries} against {targets}")
print(f"embedded {seconds:.2f} s, PSI-BLAST {peer:.2f} s: {peer / seconds:.1f} times as long")
print(f"a hit for {len(both)} of its {len(theirs)} queries, and {len(ours) - len(both)} others")
likeness = [np.corrcoef(ours[row].ravel(), theirs[row].ravel())[0, 1] for row in both]
print(f"median correlation of the profiles: {np.median(likeness):.2f}")
backwards = protloc.read([sequence[::-1] for sequence in queries.sequences()])
for engine in ("embedded", "blast"):
    print(f"{engine}: a hit for {len(profiles(engine, backwards)[0])} queries read backwards")
