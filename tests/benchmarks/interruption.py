"""How long `protloc train` takes to stop after Ctrl-C, in wall seconds.

    python tests/benchmarks/interruption.py FASTA LABELS [SECONDS BEFORE THE SIGNAL]...

The SVM is made slow by a large C. It is stopped on one core and on two, with a whole kernel matrix
and with landmarks.
"""

import signal
import subprocess
import sys
import tempfile
import time
from itertools import product

fasta, labels, *waits = sys.argv[1:]
print("matrix_gb\tjobs\tsignal at\tstopped after")
for matrix, jobs, wait in product(("2", "0.1"), "12", waits or ["4", "10"]):
    with tempfile.TemporaryDirectory() as folder:
        words = ["train", "tbpred-dipeptide", fasta, "--labels", labels, "-o", f"{folder}/m"]
        words += ["--set", "classifier.C=1e6", "--set", f"classifier.matrix_gb={matrix}"]
        run = subprocess.Popen(
            [sys.executable, "-m", "protloc", *words, "--jobs", jobs, "--quiet"],
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        time.sleep(float(wait))
        if run.poll() is not None:
            print(f"{matrix}\t{jobs}\t{wait}\tit had ended")
            continue
        start = time.perf_counter()
        run.send_signal(signal.SIGINT)
        run.wait()
        print(f"{matrix}\t{jobs}\t{wait}\t{time.perf_counter() - start:.2f}", flush=True)
