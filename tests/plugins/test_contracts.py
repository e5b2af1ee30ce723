"""Every built-in plugin passes the kit that others' plugins are held to."""

import pytest

import protloc
from protloc.contracts.registry import PLUGIN_KINDS
from protloc.testing import check_encoder, check_plugin

BUILT_IN = [e.name for e in protloc.REGISTRY.entries(*PLUGIN_KINDS) if e.package == "protloc"]
NEED_FILES = "precomputed", "esm2", "esm2-states", "scikit-learn", "trained"
"""These need a file, a model or an estimator, so they are checked where that is made."""


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in NEED_FILES])
def test_it_keeps_its_contract(name, model_file):
    if name == "residue-network":
        pytest.importorskip("torch")
    if protloc.REGISTRY.plugin(name).kind == "engine":
        try:
            protloc.create(name).version()
        except protloc.UserError as missing:
            pytest.skip(str(missing))
    check_plugin(name, **({"model": str(model_file)} if name == "model" else {}))


def test_precomputed_keeps_its_contract_on_the_proteins_of_its_table(labelled, tmp_path):
    proteins, table = labelled.proteins[:10], tmp_path / "own.csv"
    protloc.encode("protparam", proteins).to_pandas().to_csv(table)
    check_encoder(protloc.create("precomputed", features=table), proteins)
