"""The location models beside their peers, and on inputs that give no grounds for confidence.

    python tests/benchmarks/locations.py speed EUKARYOTIC_PROTEOME GRAM_NEGATIVE_PROTEOME
    python tests/benchmarks/locations.py psortb DATA
    python tests/benchmarks/locations.py grounds DATA
    python tests/benchmarks/locations.py known DATA SGD_PROTEOME ECOLI_PROTEOME
    python tests/benchmarks/locations.py memory PROTEOME

DATA holds the public sets. Only `known` goes beyond fold 0. The peers are Debian's `psortb`
and `transformers`. locations.md has the results.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas
import tomli
from whole_commands import PROTLOC, run, variants, write_fasta

import protloc

PSORTB_CLASSES = {
    "Cytoplasmic": "Cytoplasm",
    "CytoplasmicMembrane": "Cell membrane",
    "Periplasmic": "Periplasm",
    "OuterMembrane": "Outer membrane",
    "Cellwall": "Cell wall",
}


def timed(*command):
    """CPU seconds from start to exit, and what the command printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def psortb(sequences, organism):
    with tempfile.TemporaryDirectory() as folder:
        path = write_fasta(Path(folder, "in.fasta"), sequences)
        seconds, table = timed("psort", f"--{organism}", "-o", "terse", path)
    calls = [line.split("\t")[1] for line in table.splitlines()[1:]]
    return seconds, [PSORTB_CLASSES.get(call, call) for call in calls]


def language_model(sequences):
    """Seconds a protein for a model of the shape of ESM-2 650M. Its weights do not affect that."""
    import torch
    from transformers import EsmConfig, EsmModel

    torch.set_num_threads(1)
    shape = {"hidden_size": 1280, "num_hidden_layers": 33, "num_attention_heads": 20}
    config = EsmConfig(
        vocab_size=33,
        pad_token_id=1,
        intermediate_size=5120,
        position_embedding_type="rotary",
        **shape,
    )
    model, lengths = EsmModel(config).eval(), np.minimum([*map(len, sequences)], 1022) + 2
    sample = np.quantile(lengths, [0.25, 0.75]).astype(int)
    start = time.process_time()
    with torch.inference_mode():
        for length in sample:
            model(torch.randint(4, 24, (1, length)))
    return (time.process_time() - start) * lengths.mean() / sample.sum()


def speed(eukaryotic, bacterial):
    peers = {
        "eukaryote": (eukaryotic, "650M", language_model),
        "prokaryote": (bacterial, "PSORTb", lambda all_: psortb(all_[:20], "negative")[0] / 20),
    }
    for model, (path, peer, measure) in peers.items():
        sequences = protloc.read(path).sequences()
        command = PROTLOC, "predict", path, "--model", model, "--jobs", 1
        seconds, theirs = min(timed(*command)[0] for _ in range(2)), measure(sequences)
        print(f"{model}: {seconds:.1f} s for {len(sequences):,} proteins; {peer}: ", end="")
        print(f"{theirs:.2f} s a protein; {theirs * len(sequences) / seconds:,.0f} times")


def fold_0(data, name):
    proteins = protloc.read(Path(data, name, "sequences.fasta.gz"))
    table = pandas.read_csv(Path(data, name, "labels.tsv"), sep="\t")
    sequences = dict(zip(proteins.ids, proteins.sequences(), strict=True))
    return table.assign(sequence=table.id.map(sequences)).query("fold == 0")


def against_psortb(data):
    model = protloc.load("prokaryote")
    for organism, rows in fold_0(data, "deeplocpro").query("benchmark == 1").groupby("organism"):
        sequences = rows.sequence.tolist()
        calls = {
            "PSORTb": psortb(sequences, organism)[1],
            "prokaryote": model.predict(sequences, organism=organism, max_identity=0).labels,
        }
        right = {name: int((rows.label == found).sum()) for name, found in calls.items()}
        print(f"{organism}, {len(rows)} proteins: right {right};", end=" ")
        print(f"PSORTb's Unknown {calls['PSORTb'].count('Unknown')}")


def grounds(data):
    model, random = protloc.load("eukaryote"), np.random.default_rng(0)
    test = fold_0(data, "deeploc2")
    long = test.sequence[test.sequence.str.len() > 200].sample(1000, random_state=0)
    sizes, natural = random.integers(10, 71, 1000), np.array(list("".join(long)))
    starts = random.integers(50, long.str.len() - 80)
    peptides = {
        "even peptides": ["".join(random.choice([*protloc.ALPHABET], size)) for size in sizes],
        "natural peptides": ["".join(random.choice(natural, size)) for size in sizes],
        "inner pieces": [one[a : a + n] for one, a, n in zip(long, starts, sizes, strict=True)],
    }
    cut = [one[60:] for one in test.sequence[test.label == "Mitochondrion"] if len(one) > 80]
    headless = protloc.read(cut).with_traits(missing_start=True)
    for identity in (1, 0):
        for name, sequences in peptides.items():
            scores = model.predict(sequences, max_identity=identity).scores
            share = np.mean(scores[:, model.classes.index("Extracellular")] >= 0.7)
            print(f"max_identity {identity}: {share:.1%} of {name} are extracellular at 0.7")
        scores = model.predict(headless, max_identity=identity).scores
        others = np.delete(scores, model.classes.index("Mitochondrion"), axis=1).max(axis=1)
        print(f"max_identity {identity}: {np.mean(others >= 0.7):.1%} of {len(cut)} ", end="")
        print("mitochondrial proteins without their start are elsewhere at 0.7")


def known(data, yeast, ecoli):
    """How many well-studied proteins get their place from `auto`, each set as one file."""
    places = tomli.loads(Path(__file__).with_name("well_studied.toml").read_text(encoding="utf-8"))
    sets = "deeploc2", "multiloc", "scl2205", "swissprot"
    human = protloc.Proteins.concatenate(
        [protloc.read(Path(data, name, "sequences.fasta.gz")) for name in sets]
    )
    rows = []
    for organism, path in {"yeast": yeast, "ecoli": ecoli, "human": human}.items():
        proteins = protloc.read(path)
        words = pandas.Series(proteins.trait("description"), dtype=str)
        pattern = r"^(\S+)" if organism == "yeast" else r"GN=(\S+)"
        names = proteins.ids if organism == "human" else words.str.extract(pattern)[0]
        number = {name: row for row, name in enumerate(names)}
        wanted = [(one, place) for place, all_ in places[organism].items() for one in all_.split()]
        print(organism, "lacks", [one for one, _ in wanted if one not in number])
        wanted = [pair for pair in wanted if pair[0] in number]
        calls = protloc.load().predict(proteins[[number[one] for one, _ in wanted]]).labels
        rows += [(*pair, call.split(";")) for pair, call in zip(wanted, calls, strict=True)]
    table = pandas.DataFrame(rows, columns=["name", "place", "calls"])
    table["called"] = [place in calls for _, place, calls in rows]
    table["first"] = [place == calls[0] for _, place, calls in rows]
    print(table[~table.called], table[["called", "first"]].mean(), sep="\n")
    print(table.groupby("place")[["called", "first"]].agg(["sum", "size"]))


def memory(proteome):
    """One pass of the default residue-network over 100,000 whole proteins."""
    with tempfile.TemporaryDirectory() as folder:
        sequences = variants(protloc.read(proteome).sequences(), 100_000)
        rows = (f"p{n}\t{sequence}\t{'ab'[n % 2]}\n" for n, sequence in enumerate(sequences))
        (table := Path(folder, "in.tsv")).write_text("id\tsequence\tlabel\n" + "".join(rows))
        (recipe := Path(folder, "recipe.toml")).write_text(
            'classifier = { use = "residue-network", epochs = 1 }'
        )
        seconds, peak = run(PROTLOC, "train", recipe, table, "-o", Path(folder, "m.protloc"))
    print(f"100,000 proteins: {seconds:.0f} s, {peak:.0f} MB")


if __name__ == "__main__":
    parts = {"psortb": against_psortb} | {f.__name__: f for f in (speed, grounds, known, memory)}
    parts[sys.argv[1]](*sys.argv[2:])
