import pytest

GOOD = """
import attrs, protloc

@attrs.frozen
class Size(protloc.Encoder):
    "The number of residues."
    def encode(self, proteins, context):
        return protloc.Features(proteins.lengths[:, None] * 1.0, ["size"])
"""


@pytest.fixture
def broken_package(tmp_path):
    info = tmp_path / "shaky-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shaky\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[protloc]\nshaky = shaky\n")
    (tmp_path / "shaky.py").write_text("raise RuntimeError('no GPU')")
    return {"PYTHONPATH": str(tmp_path)}


def test_a_broken_package_is_named_and_takes_nothing_down(cli, broken_package):
    listed = cli("plugins", env=broken_package)
    assert "shaky is broken" in listed.stderr and "no GPU" in listed.stderr
    assert "\ndipeptide\tencoder" in listed.stdout
    assert cli("check", "tbpred-dipeptide", env=broken_package).stderr == ""


def test_a_local_registry_loads_only_when_named(cli, tmp_path):
    (tmp_path / "local.py").write_text(GOOD)
    (tmp_path / "registry.toml").write_text('[encoders]\nsize = "local:Size"\n')
    arguments, options = ("encode", "size", "-"), {"input": "MKLV", "cwd": tmp_path}
    assert "Unknown encoder" in cli(*arguments, status=2, **options).stderr
    found = cli(*arguments, "--registry", "registry.toml", **options)
    assert found.stdout == "id\tsize\nseq1\t4.0\n"


def test_a_name_cannot_be_taken_twice(cli, tmp_path):
    (path := tmp_path / "registry.toml").write_text('[encoders]\nsvm = "local:Size"\n')
    assert "'svm' is taken by protloc" in cli("plugins", "--registry", path, status=2).stderr


def test_prediction_imports_no_solver_and_no_unused_plugin(cli, model_file):
    env = {"PYTHONVERBOSE": "1"}
    imports = cli("predict", "-", "--model", model_file, input="MKLV", env=env).stderr
    assert "import 'protloc_plugins.classifiers.svm.svm'" in imports
    assert "import 'sklearn'" not in imports
    assert "import 'protloc_plugins.classifiers.logistic'" not in imports
