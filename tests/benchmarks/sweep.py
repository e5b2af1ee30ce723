"""Every encoder, classifier, combiner and command, by command line and in Python.

    python sweep.py encoders|learners|commands FASTA LABELS [NAME...] [--sizes N...]

The proteins are a random draw from FASTA, followed by mutated copies. `first` is a command on the
smallest size with no compiled kernel yet; `cli` is a later run, start to exit; `python` is the call
in a process that has made it before. All are wall seconds, on all cores.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import attrs
import numpy as np
import tomli_w
from whole_commands import PROTLOC, run, variants, write_fasta

import protloc

LOGISTIC = {"encoder": ["composition"], "classifier": {"use": "logistic"}}
NEEDS = {"encoders": ["composition"], "learners": [LOGISTIC]}
"""Values for the parameters that wrap other plugins."""


def parameters(name):
    cls = protloc.REGISTRY.plugin(name)
    given = {key: value for key, value in NEEDS.items() if key in attrs.fields_dict(cls)}
    return given | (cls.example if name in ("tune", "model", "pool", "blend") else {})


class Data:
    """One size of input, as files and as Python objects."""

    def __init__(self, folder, real, count):
        self.count, self.folder = count, folder
        self.sequences = list(variants(real.proteins.sequences(), count))
        self.labels = np.resize(real.labels.names(), count).tolist()
        self.fasta = write_fasta(folder / f"{count}.fasta", self.sequences)
        self.table = folder / f"{count}.tsv"
        rows = (f"p{number}\t{label}\n" for number, label in enumerate(self.labels))
        self.table.write_text("id\tlabel\n" + "".join(rows))


def as_file(recipe, data):
    (path := data.folder / "recipe.toml").write_text(tomli_w.dumps(recipe))
    return path


def encoder_jobs(name, data):
    """(step, command, call) for each thing to time."""
    recipe = {"encoder": [{"use": name, **parameters(name)}]}
    if data.count * len(protloc.encode(recipe, []).names) > 2.5e8:  # over 2 GB of features
        return
    command = "encode", as_file(recipe, data), data.fasta, "-o", data.folder / "out.npz"
    yield "encode", command, lambda: protloc.encode(recipe, data.sequences)


def learner_jobs(name, data):
    table, kind = {"use": name, **parameters(name)}, protloc.REGISTRY.plugin(name).kind
    recipe = LOGISTIC | {kind: table if kind == "classifier" else [table]}
    model = data.folder / f"{name}.protloc"
    if data.count <= 20_000:
        labelled = data.fasta, "--labels", data.table, "--identity", 1.0
        command = "train", as_file(recipe, data), *labelled, "-o", model
        yield (
            "train",
            command,
            lambda: protloc.train(recipe, data.sequences, data.labels, identity=1.0),
        )
    command = "predict", data.fasta, "-m", model, "-o", data.folder / "out.tsv"
    yield "predict", command, lambda: protloc.predict(data.sequences, model)


def command_jobs(name, data):
    pair, labelled = (data.sequences, data.labels), (data.fasta, "--labels", data.table)
    recipes = ["tbpred-composition", "tbpred-dipeptide"]
    jobs = {
        "predict": ((data.fasta,), lambda: protloc.predict(data.sequences)),
        "explain": ((data.fasta,), lambda: protloc.explain(data.sequences)),
        "split": ((data.fasta,), lambda: protloc.split(data.sequences)),
        "train": (
            (recipes[1], *labelled, "-o", data.folder / "m"),
            lambda: protloc.train(recipes[1], *pair),
        ),
        "evaluate": ((recipes[1], *labelled), lambda: protloc.evaluate(recipes[1], *pair)),
        "compare": ((*recipes, "--on", *labelled), lambda: protloc.compare(recipes, *pair)),
    }
    if data.count <= {"predict": 10**9, "explain": 10}.get(name, 20_000):
        yield name, (name, *jobs[name][0]), jobs[name][1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=["encoders", "learners", "commands"])
    parser.add_argument("fasta")
    parser.add_argument("labels")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 6000, 600_000])
    arguments = parser.parse_args()
    kinds = ["encoder"] if arguments.what == "encoders" else ["classifier", "combiner"]
    names = [entry.name for entry in protloc.REGISTRY.entries(*kinds)]
    jobs = {"encoders": encoder_jobs, "learners": learner_jobs, "commands": command_jobs}
    if arguments.what == "commands":
        names = ["predict", "explain", "split", "train", "evaluate", "compare"]
    real = protloc.read_labelled(arguments.fasta, arguments.labels)
    order = np.random.default_rng(0).permutation(len(real.proteins))
    # The first ten are five each of the two largest classes, so that even they can be trained on.
    codes = real.labels.codes[order]
    ten = [np.flatnonzero(codes == code)[:5] for code in np.argsort(-real.labels.counts)[:2]]
    real = real[np.concatenate([order[np.concatenate(ten)], np.delete(order, ten)])]
    print("name\tstep\tproteins\tfirst\tcli\tpython")
    with tempfile.TemporaryDirectory() as folder:
        sizes = [Data(Path(folder), real, count) for count in arguments.sizes]
        for name in arguments.names or names:
            for data in sizes:
                try:
                    for step, command, call in jobs[arguments.what](name, data):
                        figures = measure(command, call, data, data is sizes[0])
                        print(name, step, data.count, *figures, sep="\t", flush=True)
                except protloc.UserError as error:
                    print(name, "refused", data.count, error, sep="\t", flush=True)


def measure(command, call, data, smallest):
    def timed_call():
        with tempfile.TemporaryDirectory() as os.environ["PROTLOC_CACHE"]:
            start = time.perf_counter()
            call()
            return time.perf_counter() - start

    def timed_command(**env):
        with tempfile.TemporaryDirectory() as cache:
            return run(
                PROTLOC, *command, "--quiet", env={**os.environ, "PROTLOC_CACHE": cache, **env}
            )

    first = ""
    if smallest:
        timed_call()
        with tempfile.TemporaryDirectory() as kernels:
            first = f"{timed_command(NUMBA_CACHE_DIR=kernels)[0]:.1f}"
    python = timed_call()
    return first, f"{timed_command()[0]:.2f}", f"{python:.4f}"


main()
