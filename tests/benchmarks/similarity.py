"""Similarity groups beside DIAMOND's and MMseqs2's: CPU seconds, and blastp's pairs kept together.

    python tests/benchmarks/similarity.py FASTA [SAMPLE]

Each peer searches all against all, and its groups are what its hits of 30% identity over half of
the shorter protein connect. blastp runs SAMPLE random queries.
"""

import os
import sys

import numpy as np
import pandas
from scipy.sparse import coo_array, csgraph

import protloc
from protloc_plugins.engines.programs import numbered_fasta, run, scratch_folder

COLUMNS = "qseqid sseqid pident qstart qend sstart send qlen slen"
DIAMOND = f"diamond blastp -d index -q db.fa -o hits -p 1 -k 300 --outfmt 6 {COLUMNS}"
PEERS = {
    "DIAMOND": DIAMOND,
    "DIAMOND --sensitive": f"{DIAMOND} --sensitive",
    "MMseqs2 -s 4": "mmseqs easy-search db.fa db.fa hits work -s 4 --threads 1 --format-output "
    "query,target,pident,qstart,qend,tstart,tend,qlen,tlen",
}


def clock():
    return sum(os.times()[:4])


def pairs(command, folder, given=""):
    """The pairs that a program finds with 30% identity over half of the shorter protein."""
    run(*command, folder=folder, given=given)
    hits = pandas.read_csv(folder / "hits", sep="\t", names=COLUMNS.split())
    spans = np.where(hits.qlen <= hits.slen, hits.qend - hits.qstart, hits.send - hits.sstart) + 1
    hits = hits[(hits.pident >= 30) & (spans >= np.minimum(hits.qlen, hits.slen) / 2)]
    found = np.unique([(int(a[1:]), int(b[1:])) for a, b in hits.values[:, :2] if a != b], axis=0)
    return found[:, 0], found[:, 1]


def report(name, groups, seconds):
    together = np.mean(groups[known[0]] == groups[known[1]])
    print(f"{name}: {seconds:.1f} s, {len(set(groups))} groups, {together:.1%}", flush=True)


proteins, grouper = protloc.read(sys.argv[1]), protloc.create("similarity")
sample = np.random.default_rng(0).permutation(len(proteins))[: int((sys.argv[2:] or [300])[0])]
with scratch_folder() as folder:
    (folder / "db.fa").write_text(numbered_fasta(proteins))
    run("makeblastdb", "-in", "db.fa", "-dbtype", "prot", "-out", "blast", folder=folder)
    run("diamond", "makedb", "--in", "db.fa", "-d", "index", folder=folder)
    blast = "blastp", "-db", "blast", "-evalue", 0.001, "-outfmt", f"6 {COLUMNS}", "-out", "hits"
    known = pairs(blast, folder, "".join(numbered_fasta(proteins[row], row) for row in sample))
    print(f"{proteins}; blastp finds {len(known[0]):,} pairs")
    grouper.groups(proteins[:200], 0.3, protloc.Context())
    start = clock()
    report("protloc", grouper.groups(proteins, 0.3, protloc.Context()), clock() - start)
    for name, command in PEERS.items():
        start = clock()
        links = pairs(command.split(), folder)
        seconds, graph = clock() - start, coo_array((links[0] >= 0, links), (len(proteins),) * 2)
        report(name, csgraph.connected_components(graph, directed=False)[1], seconds)
