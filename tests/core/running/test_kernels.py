"""The cache of compiled kernels, each time in a fresh process."""

import subprocess
import sys

import pytest

from protloc.running.kernel_cache import COMPILING

PROGRAM = """
import logging
import numpy as np
import protloc

logging.basicConfig(level=logging.INFO)


@protloc.kernel
def last(count):
    values = np.empty(count)
    values[-1] = 2.5
    return values[-1]


print(last(3))
"""


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    (tmp_path / "program.py").write_text(PROGRAM)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run():
        command = [sys.executable, tmp_path / "program.py"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.stdout == "2.5\n", done.stderr
        return COMPILING in done.stderr

    return run


def test_a_kernel_is_compiled_again_only_when_its_files_are_damaged(compiles, tmp_path):
    assert compiles()
    (index,), (data,) = tmp_path.rglob("*.nbi"), tmp_path.rglob("*.nbc")
    index.write_bytes(b"")
    assert compiles()
    assert not compiles()
    data.write_bytes(data.read_bytes()[:500])
    assert compiles()
    index.unlink()
    index.mkdir()  # which even root can neither read nor replace
    assert compiles()
