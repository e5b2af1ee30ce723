"""The cache of compiled kernels, each time in a fresh process."""

import subprocess
import sys

import pytest

from protloc.running.kernel_cache import COMPILING

PROGRAM = """
import logging
import numpy as np
import protloc
from called import value

logging.basicConfig(level=logging.INFO)


@protloc.kernel
def last(count):
    values = np.empty(count)
    values[-1] = value()
    return values[-1]


print(last(3))
"""

CALLED = "import protloc\n@protloc.kernel\ndef value():\n    return {}\n"


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    (tmp_path / "program.py").write_text(PROGRAM)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run(value=2.5):
        if not (file := tmp_path / "called.py").exists() or str(value) not in file.read_text():
            file.write_text(CALLED.format(value))
        command = [sys.executable, tmp_path / "program.py"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.stdout == f"{value}\n", done.stderr
        return COMPILING in done.stderr

    return run


def test_a_kernel_is_compiled_again_when_its_files_are_damaged_or_out_of_date(compiles, tmp_path):
    assert compiles()
    (index,), (data,) = tmp_path.rglob("*last*.nbi"), tmp_path.rglob("*last*.nbc")
    index.write_bytes(b"")
    assert compiles()
    assert not compiles()
    data.write_bytes(data.read_bytes()[:500])
    assert compiles()
    assert compiles(3.5)
    index.unlink()
    index.mkdir()  # which even root can neither read nor replace
    assert compiles()
