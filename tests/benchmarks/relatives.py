"""Finding relatives beside DIAMOND's default mode, in the bundled reference of eukaryotes.

    python tests/benchmarks/relatives.py PROTEOME DEEPLOC2_FOLDER

First the CPU seconds for a proteome, with both indexes built. Then the F1 on fold 0 of the model
`eukaryote`, from the relatives of at most 70% identity that each program finds.
"""

import os
import sys
from unittest import mock

import numpy as np
import pandas

import protloc
from protloc_plugins.engines.programs import numbered_fasta, run, scratch_folder
from protloc_plugins.references import bundled

NAME = "swissprot-2014_01-eukaryote"
COLUMNS = "qseqid sseqid score nident length qstart qend sstart send"


def clock():
    return sum(os.times()[:4])


def diamond(queries, folder):
    """Its hits, as `search_reference` gives them, and its seconds."""
    (folder / "queries.fa").write_text(numbered_fasta(queries))
    start = clock()
    command = f"diamond blastp -d db -q queries.fa -o hits -p 1 --outfmt 6 {COLUMNS}"
    run(*command.split(), folder=folder)
    seconds, hits = clock() - start, pandas.read_csv(folder / "hits", sep="\t", header=None)
    for column in (0, 1):
        hits[column] = hits[column].str[1:].astype(int)
    return hits.to_numpy() - (0, 0, 0, 0, 0, 1, 0, 1, 0), seconds


def report(name):
    found = model.predict(test.proteins, max_identity=0.7, jobs=1)
    calls, related = found.called, np.mean(found.extras["relative"] != "")
    right, both = (calls & truth).sum(axis=0), calls.sum(axis=0) + truth.sum(axis=0)
    scores = f"F1 {2 * right.sum() / both.sum():.3f} micro, {np.mean(2 * right / both):.3f} macro"
    print(f"{name}: relatives for {related:.1%}, {scores}")


proteome, reference = protloc.read(sys.argv[1]), bundled(NAME)
data = protloc.read_labelled(f"{sys.argv[2]}/sequences.fasta.gz", f"{sys.argv[2]}/labels.tsv")
test = data[np.array(data.column("fold")) == "0"]
model = protloc.load("eukaryote")
truth = test.labels.matrix[:, [test.labels.classes.index(name) for name in model.classes]]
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

    def with_diamond(reference, queries, ceilings, *_):
        hits = diamond(queries, folder)[0]
        return hits[hits[:, 3] <= ceilings[hits[:, 0]] * hits[:, 4]]

    with mock.patch("protloc_plugins.encoders.relatives.search_reference", with_diamond):
        report("DIAMOND")
report("protloc")
