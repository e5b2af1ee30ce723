"""Finding relatives beside DIAMOND's default mode, in the bundled reference of eukaryotes.

    python tests/benchmarks/relatives.py PROTEOME DEEPLOC2_FOLDER

First the CPU seconds for a proteome, with both indexes built. Then the F1 on fold 0 of the votes
alone, from relatives of at most 70% identity: the best class, and any other from 0.5 up.
"""

import os
import sys

import attrs
import numpy as np
import pandas

import protloc
from protloc_plugins.engines.programs import numbered_fasta, run, scratch_folder
from protloc_plugins.references import bundled
from protloc_plugins.references.votes import count_votes

NAME = "swissprot-2014_01-eukaryote"
COLUMNS = "qseqid sseqid score nident length qstart qend sstart send"


def clock():
    return sum(os.times()[:4])


def diamond(queries, folder):
    """Its hits, as `count_votes` takes them, and its seconds."""
    (folder / "queries.fa").write_text(numbered_fasta(queries))
    start = clock()
    command = f"diamond blastp -d db -q queries.fa -o hits -p 1 --outfmt 6 {COLUMNS}"
    run(*command.split(), folder=folder)
    seconds, hits = clock() - start, pandas.read_csv(folder / "hits", sep="\t", header=None)
    for column in (0, 1):
        hits[column] = hits[column].str[1:].astype(int)
    return hits.to_numpy() - (0, 0, 0, 0, 0, 1, 0, 1, 0), seconds


def report(name, values):
    votes = values[:, : len(reference.classes)]
    calls = (votes >= 0.5) | ((votes == votes.max(axis=1, keepdims=True)) & (votes > 0))
    right, both = (calls & truth).sum(axis=0), calls.sum(axis=0) + truth.sum(axis=0)
    scores = f"F1 {2 * right.sum() / both.sum():.3f} micro, {np.mean(2 * right / both):.3f} macro"
    print(f"{name}: relatives for {calls.any(axis=1).mean():.1%}, {scores}")


proteome, reference = protloc.read(sys.argv[1]), bundled(NAME)
data = protloc.read_labelled(f"{sys.argv[2]}/sequences.fasta.gz", f"{sys.argv[2]}/labels.tsv")
test = data[np.array(data.column("fold")) == "0"]
truth = test.labels.matrix[:, [test.labels.classes.index(name) for name in reference.classes]]
few = protloc.Training.of(test.proteins[:9], test.labels[:9])  # nothing is learned from them
encoder, _ = protloc.create("relatives", reference=NAME).fit(few, protloc.Context())
start = clock()
encoder.encode(proteome, protloc.Context())
ours = clock() - start
with scratch_folder() as folder:
    (folder / "db.fa").write_text(numbered_fasta(reference.proteins()))
    run("diamond", "makedb", "--in", "db.fa", "-d", "db", folder=folder)
    theirs = diamond(proteome, folder)[1]
    print(f"{proteome}: {ours:.1f} s, DIAMOND {theirs:.1f} s: {theirs / ours:.1f} times as long")
    queries = test.proteins.without_initial_met(run=True)
    hits = diamond(queries, folder)[0]
hits = hits[hits[:, 3] <= 0.7 * hits[:, 4]]
shares = reference.percents[hits[:, 1]] / 100
report("DIAMOND", count_votes(queries, hits, reference.lengths[hits[:, 1]], shares)[0])
below = attrs.evolve(encoder, settings=attrs.evolve(encoder.settings, max_identity=0.7))
report("protloc", below.encode(queries, protloc.Context()).values)
