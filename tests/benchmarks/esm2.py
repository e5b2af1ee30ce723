"""`esm2` beside transformers, on one thread and with an empty cache.

    python tests/benchmarks/esm2.py PROTEINS [--count N] [--checkpoint NAME] [--layer N]

The peer gets one protein at a time, which is its fastest way on a CPU, cut as `esm2` cuts. Times
are CPU seconds, and leave out loading. The deviation is the distance of the pooled features from
the peer's in float32, as a share of the distance between a protein and the mean of all.
"""

import argparse
import os
import tempfile
import time

import attrs
import numpy as np
import torch
from transformers import AutoTokenizer, EsmModel

import protloc


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteins")
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--checkpoint", default="facebook/esm2_t12_35M_UR50D")
    parser.add_argument("--layer", type=int)
    options = parser.parse_args()
    proteins = protloc.read(options.proteins)
    proteins = proteins[np.random.default_rng(0).permutation(len(proteins))[: options.count]]
    encoder = protloc.create(
        "esm2", checkpoint=options.checkpoint, layer=options.layer, device="cpu"
    )
    torch.set_num_threads(1)
    tokeniser = AutoTokenizer.from_pretrained(options.checkpoint)

    def peer(dtype):
        model = EsmModel.from_pretrained(options.checkpoint, add_pooling_layer=False, dtype=dtype)
        first, last = encoder.keep_first, encoder.keep_last

        @torch.inference_mode()
        def pools(sequence):
            tokens = tokeniser(sequence[:first] + sequence[first:][-last:], return_tensors="pt")
            found = model(**tokens, output_hidden_states=True)
            states = found.hidden_states[options.layer] if options.layer else found[0]
            return encoder.pool(states[0, 1:-1].float().numpy()).ravel()

        return timed(lambda: np.array([*map(pools, proteins.sequences(as_given=True))]))

    def ours(precision):
        changed, context = attrs.evolve(encoder, precision=precision), protloc.Context()
        with tempfile.TemporaryDirectory() as os.environ["PROTLOC_CACHE"]:
            changed.encode(protloc.read(["MKL"]), context)
            return timed(lambda: changed.encode(proteins, context).values)

    def report(name, seconds, values):
        deviation = np.linalg.norm(values - expected) / spread
        print(f"{name}\t{seconds / len(proteins):.3f}\t{base / seconds:.2f}\t{deviation:.5f}")

    print(f"weights {encoder.find(protloc.Context()).fingerprint}")
    print("method\tseconds a protein\tspeed\tdeviation")
    base, expected = peer(torch.float32)
    spread = np.linalg.norm(expected - expected.mean(axis=0))
    report("transformers, float32", base, expected)
    report("transformers, bfloat16", *peer(torch.bfloat16))
    for precision in ("float32", "bfloat16"):
        report(f"esm2, {precision}", *ours(precision))


if __name__ == "__main__":
    main()
