"""A 5 x 5 grid of C and gamma: `tune` beside GridSearchCV over OneVsRestClassifier(SVC()).

    python tests/benchmarks/svm_grid.py FASTA LABELS [--proteins N] [--encoder NAME]...

Both get the same folds and one thread, and refit their winner. Only protloc's time includes
encoding, and the command's also starting and reading. Times are CPU seconds.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tomli_w
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import protloc

COSTS = [0.25, 1, 4, 16, 64]
GAMMA_SCALES = [0.25, 0.5, 1, 2, 4]


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def command_seconds(recipe, training):
    with tempfile.TemporaryDirectory() as folder:
        (plan := Path(folder, "grid.toml")).write_text(tomli_w.dumps(recipe))
        rows = enumerate(zip(training.proteins.sequences(), training.labels.names(), strict=True))
        lines = "".join(f"p{number}\t{sequence}\t{label}\n" for number, (sequence, label) in rows)
        (table := Path(folder, "in.tsv")).write_text("id\tsequence\tlabel\n" + lines)
        words = ["train", plan, table, "-o", Path(folder, "m"), "--identity", "1", "--jobs", "1"]
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, "-m", "protloc", *words, "--quiet"], check=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def compare(encoder, training, folds):
    values = protloc.encode(encoder, training.proteins).values
    gammas = [float(scale / (values.shape[1] * values.var())) for scale in GAMMA_SCALES]
    stage = {"grid": {"classifier.C": COSTS, "classifier.gamma": gammas}}
    recipe = {
        "encoder": [encoder],
        "classifier": {"use": "svm"},
        "combiner": [{"use": "tune", "folds": folds, "stages": [stage]}],
    }
    fitted, ours = timed(protloc.Recipe.load(recipe).learner().fit, training, protloc.Context())
    command = command_seconds(recipe, training)
    grid = {"estimator__C": COSTS, "estimator__gamma": gammas}
    cv = training.folds(folds, protloc.Context())
    peer, theirs = timed(
        GridSearchCV(OneVsRestClassifier(SVC()), grid, cv=cv).fit, values, training.labels.codes
    )
    chosen = fitted.choices()
    same = list(chosen.settings.values()) == list(peer.best_params_.values())
    figures = f"{ours:.2f}\t{command:.2f}\t{theirs:.1f}\t{theirs / ours:.1f}\t{same}"
    print(f"{encoder}\t{values.shape[1]}\t{figures}\t{chosen.score:.4f}\t{peer.best_score_:.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta")
    parser.add_argument("labels")
    parser.add_argument("--proteins", type=int, default=1000)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--encoder", action="append")
    options = parser.parse_args()
    data = protloc.read_labelled(options.fasta, options.labels)
    rows = np.random.default_rng(0).permutation(len(data.proteins))[: options.proteins]
    training = protloc.Training.of(data.proteins, data.labels)[rows]
    print("encoder\tfeatures\tPython\tcommand\tGridSearchCV\tratio\tsame winner\tours\tits")
    with threadpool_limits(1):
        for encoder in options.encoder or ["dipeptide", "composition"]:
            compare(encoder, training, options.folds)


if __name__ == "__main__":
    main()
