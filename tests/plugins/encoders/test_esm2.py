import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import protloc
from protloc.testing import check_encoder
from tiny_esm import VOCABULARY, write_checkpoint

torch = pytest.importorskip("torch")

PROTEIN = "MKTAYIAKQRQISFVKSHFSRQXEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVCWSKL"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    return folder, write_checkpoint(folder)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PROTLOC_CACHE", str(tmp_path / "cache"))


def embed(folder, sequences, **parameters):
    return protloc.encode("esm2", sequences, checkpoint=str(folder), **parameters).values


def peer_states(model, sequence, layer=None):
    tokens = torch.tensor([[VOCABULARY.index(token) for token in ("<cls>", *sequence, "<eos>")]])
    with torch.no_grad():
        output = model(tokens, torch.ones_like(tokens), output_hidden_states=True)
    return output.hidden_states[layer or -1][0, 1:-1].numpy()


@pytest.mark.parametrize("layer", [None, 1, 2])
def test_pools_are_those_of_the_states_that_transformers_gives(tiny, layer):
    states = peer_states(tiny[1], PROTEIN, layer)
    expected = np.r_[states.mean(0), states.max(0), states[:20].mean(0), states[-10:].mean(0)]
    found = embed(tiny[0], [PROTEIN], first=[20], layer=layer)
    np.testing.assert_allclose(found[0], expected, atol=1e-4)


def test_rare_letters_get_their_own_tokens(tiny):
    sequences = ["MKUTBAZYOIAK", "MKCTXAXYKIAK"]
    expected = [peer_states(tiny[1], sequence).mean(0) for sequence in sequences]
    np.testing.assert_allclose(embed(tiny[0], sequences)[:, :32], expected, atol=1e-4)


def test_a_normalised_layer_is_the_layer_norm_of_its_states(tiny):
    states = torch.layer_norm(torch.tensor(peer_states(tiny[1], PROTEIN, 1)), (32,))
    found = embed(tiny[0], [PROTEIN], layer=1, normalise=True)
    np.testing.assert_allclose(found[0, :32], states.mean(0), atol=1e-4)


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_a_coarser_arithmetic_stays_close_and_has_its_own_cache_entries(tiny, precision):
    coarse, exact = (embed(tiny[0], [PROTEIN], precision=p) for p in (precision, "auto"))
    assert 0 < np.linalg.norm(coarse - exact) < 0.05 * np.linalg.norm(exact)


def test_states_are_those_of_transformers_and_pool_to_the_same_features(tiny):
    encoder = protloc.create("esm2-states", checkpoint=str(tiny[0]))
    states = encoder.encode_residues(protloc.read([PROTEIN, "MK"]), protloc.Context()).values
    expected = np.vstack([peer_states(tiny[1], one) for one in (PROTEIN, "MK")])
    np.testing.assert_allclose(states, expected, atol=2e-3)
    pooled = protloc.encode("pool", [PROTEIN], encoders=[encoder]).values
    np.testing.assert_allclose(pooled, embed(tiny[0], [PROTEIN]), atol=2e-3)


def test_the_states_of_a_long_protein_come_from_overlapping_pieces(tiny):
    long = "".join(np.random.default_rng(0).choice(list(protloc.ALPHABET), 2000))
    encoder = protloc.create("esm2-states", checkpoint=str(tiny[0]))
    states = encoder.encode_residues(protloc.read([long]), protloc.Context()).values
    pieces = (
        (long[:1022], slice(894)),
        (long[766:1788], slice(128, 894)),
        (long[978:], slice(682, None)),
    )
    expected = np.vstack([peer_states(tiny[1], piece)[own] for piece, own in pieces])
    np.testing.assert_allclose(states, expected, atol=2e-3)


def test_a_long_protein_loses_its_middle_and_keeps_both_ends(tiny):
    long = PROTEIN[:30] + "P" * 35_000 + PROTEIN[30:]
    found = embed(tiny[0], [long], keep_first=30, keep_last=30, first=[20])
    np.testing.assert_array_equal(found, embed(tiny[0], [PROTEIN], first=[20]))


def test_a_restored_methionine_is_seen_but_not_pooled(tiny):
    found = embed(tiny[0], [PROTEIN[1:]], restore_met=True)
    np.testing.assert_allclose(found[0, :32], peer_states(tiny[1], PROTEIN)[1:].mean(0), atol=1e-4)


def test_it_keeps_the_encoder_contract(tiny):
    check_encoder(protloc.create("esm2", checkpoint=str(tiny[0])), examples=5)


def test_a_second_run_reads_the_cache_and_a_damaged_entry_is_made_again(
    tiny, tmp_path, monkeypatch
):
    first = embed(tiny[0], [PROTEIN])
    with monkeypatch.context() as patch:
        patch.delattr("protloc_plugins.esm.transformer.Transformer.states")
        np.testing.assert_array_equal(embed(tiny[0], [PROTEIN]), first)
    [entry] = (tmp_path / "cache" / "esm2").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    np.testing.assert_array_equal(embed(tiny[0], [PROTEIN]), first)


def test_runs_at_once_share_the_cache_and_agree(tiny, tmp_path):
    sequences = [PROTEIN[:length] for length in range(20, 50)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda jobs: embed(tiny[0], sequences, jobs=jobs), [1, 2, 1, 2]))
    assert all(np.array_equal(run, runs[0]) for run in runs)
    assert len(list((tmp_path / "cache" / "esm2").iterdir())) == len(sequences)


def test_new_weights_in_the_same_folder_are_not_answered_from_the_cache(tiny, tmp_path):
    folder = shutil.copytree(tiny[0], tmp_path / "tuned")
    before = embed(folder, [PROTEIN])
    write_checkpoint(folder, seed=1)
    assert np.abs(embed(folder, [PROTEIN]) - before).max() > 0.1


def test_weights_in_pytorch_shards_give_the_same(tiny, tmp_path):
    shutil.copy(tiny[0] / "config.json", tmp_path)
    weights = list(tiny[1].state_dict().items())
    for shard in (0, 1):
        torch.save(
            dict(weights[shard::2]), tmp_path / f"pytorch_model-0000{shard + 1}-of-00002.bin"
        )
    original = protloc.create("esm2", checkpoint=str(tiny[0])).sealed().fingerprint
    found = embed(tmp_path, [PROTEIN], fingerprint=original)
    np.testing.assert_allclose(found[0, :32], peer_states(tiny[1], PROTEIN).mean(0), atol=1e-4)


def test_a_trained_model_takes_a_copy_of_its_weights_and_refuses_others(tiny, tmp_path):
    encoder = {"use": "esm2", "checkpoint": str(tiny[0])}
    recipe = {"encoder": [encoder], "classifier": {"use": "logistic"}}
    sequences = [PROTEIN[:30], PROTEIN[30:], PROTEIN[::2], PROTEIN[::-2]]
    protloc.train(recipe, sequences, labels=list("aabb")).save(tmp_path / "model.protloc")
    shutil.copytree(tiny[0], tmp_path / "copy")
    write_checkpoint(tmp_path / "other", seed=1)

    def predict(folder, **more):
        settings = {"checkpoint": str(tmp_path / folder), **more}
        return protloc.load(tmp_path / "model.protloc", settings=settings).predict(sequences)

    assert list(predict("copy").labels) == list("aabb")
    with pytest.raises(protloc.UserError, match="weights that were used in training"):
        predict("other")
    assert len(predict("other", fingerprint="any")) == 4


class BrokenHub(BaseHTTPRequestHandler):
    """Lists a checkpoint's files, and then fails to send them."""

    def do_GET(self):
        files = ["config.json", "model.safetensors"]
        if "/tree/" in self.path:
            listing = [{"type": "file", "path": one, "size": 9, "oid": "b" * 40} for one in files]
        else:
            listing = {"id": "a/b", "sha": "a" * 40, "siblings": [{"rfilename": f} for f in files]}
        self.send_response(200 if self.path.startswith("/api/") else 418)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(json.dumps(listing).encode())

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def test_a_failed_download_is_one_message(tmp_path):
    (tmp_path / "in.fasta").write_text(f">a\n{PROTEIN}\n")
    with HTTPServer(("127.0.0.1", 0), BrokenHub) as hub, ThreadPoolExecutor(1) as thread:
        thread.submit(hub.serve_forever, 0.01)
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        words = ["encode", "esm2", "in.fasta", "--set", "checkpoint=a/b", "--quiet"]
        done = subprocess.run(
            [sys.executable, "-m", "protloc", *words],
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        hub.shutdown()
    assert done.returncode
    [message] = done.stderr.splitlines()
    assert "could not be fetched" in message


def test_mistakes_are_refused_with_their_cause(tiny, tmp_path):
    with pytest.raises(protloc.UserError, match="not an ESM-2 checkpoint"):
        embed(tmp_path, [PROTEIN])
    with pytest.raises(protloc.UserError, match="is not a folder"):
        embed(tmp_path / "absent", [PROTEIN])
    with pytest.raises(protloc.UserError, match="has 2"):
        embed(tiny[0], [PROTEIN], layer=3)
    with pytest.raises(protloc.UserError, match="more than 1022"):
        embed(tiny[0], [PROTEIN], keep_first=1000)
    shutil.copy(tiny[0] / "config.json", tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(protloc.UserError, match="Download it again"):
        embed(tmp_path, [PROTEIN])


def test_without_the_extra_it_says_what_to_install(tiny, monkeypatch):
    monkeypatch.setattr("protloc_plugins.esm.checkpoint.find_spec", lambda name: None)
    with pytest.raises(protloc.UserError, match=r"protloc\[esm\]"):
        embed(tiny[0], [PROTEIN])
