"""Similarity groups beside all-against-all blastp: the time of each, and the pairs kept together.

    python tests/benchmarks/similarity.py FASTA [--sample N] [--table FILE]

With --sample, blastp runs N random queries and its time is scaled up by their residues. With
--table, its output is kept in FILE and read from there the next time. Times are CPU seconds.
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
import pandas

import protloc
from protloc_plugins.engines.programs import numbered_fasta, run, scratch_folder

COLUMNS = "qseqid sseqid pident length qstart qend sstart send qlen slen evalue"

parser = argparse.ArgumentParser()
parser.add_argument("fasta")
parser.add_argument("--sample", type=int)
parser.add_argument("--table", type=Path)
options = parser.parse_args()
proteins, grouper = protloc.read(options.fasta), protloc.create("similarity")
grouper.groups(proteins[:200], 0.3, protloc.Context())
start = time.process_time()
groups = grouper.groups(proteins, 0.3, protloc.Context())
ours = time.process_time() - start
print(f"protloc: {ours:.1f} s, {len(set(groups))} groups, largest {np.bincount(groups).max()}")

with scratch_folder() as folder:
    table = (options.table or folder / "table").absolute()
    if not table.exists():
        rows = np.random.default_rng(0).permutation(len(proteins))[: options.sample]
        (folder / "db").write_text(numbered_fasta(proteins))
        run("makeblastdb", "-in", "db", "-dbtype", "prot", folder=folder)
        queries = "".join(numbered_fasta(proteins[row], row) for row in rows)
        report = "-outfmt", f"6 {COLUMNS}", "-max_target_seqs", 1000, "-out", table
        run("blastp", "-db", "db", *report, folder=folder, given=queries)
        share = proteins.lengths[rows].sum() / proteins.lengths.sum()
        theirs = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime / share
        print(
            f"blastp: {theirs:.0f} s, from {len(rows)} queries: {theirs / ours:.0f} times as long"
        )
    hits = pandas.read_csv(table, sep="\t", names=COLUMNS.split()).query("qseqid != sseqid")

first, second = (hits[column].str[1:].astype(int) for column in ("qseqid", "sseqid"))
hits["pair"] = np.minimum(first, second) * len(proteins) + np.maximum(first, second)
hits["together"] = groups[first] == groups[second]
hits["coverage"] = np.where(
    hits.qlen <= hits.slen,
    (hits.qend - hits.qstart + 1) / hits.qlen,
    (hits.send - hits.sstart + 1) / hits.slen,
)
print("identity above, coverage, E-value, pairs, share in one group")
for identity, coverage, evalue in (40, 0.8, 10), (40, 0.8, 1e-3), (30, 0.8, 1e-3), (30, 0.5, 1e-3):
    pairs = hits.query("pident > @identity and coverage >= @coverage and evalue <= @evalue")
    together = pairs.drop_duplicates("pair").together
    print(identity, coverage, evalue, len(together), f"{together.mean():.2%}")
