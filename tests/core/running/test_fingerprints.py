import hashlib
import os
import shutil
from pathlib import Path

import attrs
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc.running import fingerprints
from protloc.running.fingerprints import fingerprint

PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@attrs.frozen
class Reader:
    hidden: object = attrs.field(repr=False)
    folder: str = ""

    def depends_on(self):
        return [Path(self.folder, "weights")] if self.folder else []


@given(PLAIN, PLAIN)
def test_values_share_a_fingerprint_only_if_they_are_the_same(one, other):
    assert (fingerprint(one) == fingerprint(other)) == (repr(one) == repr(other))


def test_the_borders_between_values_count():
    ways = [("ab", "c"), ("a", "bc"), (["ab"], "c"), (["ab", "c"],), (b"ab", "c"), ({"ab": "c"},)]
    assert len({fingerprint(*values) for values in ways}) == len(ways)


def test_the_fingerprint_of_plain_values_and_files_never_changes(tmp_path):
    """Model files hold such fingerprints."""
    (file := tmp_path / "file").write_bytes(b"abc")
    spelled = b"list4:text1:anumber0.5;array|u1(2,)\1\2pathbytes32:"
    expected = hashlib.sha256(spelled + hashlib.sha256(b"abc").digest()).hexdigest()[:32]
    assert fingerprint("a", 0.5, np.array([1, 2], dtype=np.uint8), file) == expected


def test_every_element_of_a_long_array_counts_and_its_layout_does_not():
    array = np.arange(10_000.0).reshape(100, 100)
    changed = array.copy()
    changed[50, 50] += 1e-9
    assert fingerprint(Reader(array)) == fingerprint(Reader(np.asfortranarray(array)))
    assert len({fingerprint(Reader(one)) for one in (array, changed, array.ravel())}) == 3


def test_a_path_stands_for_its_content(tmp_path):
    (folder := tmp_path / "one").mkdir()
    (folder / "weights").write_text("1234")
    copy = shutil.copytree(folder, tmp_path / "copy")
    before = fingerprint(folder), fingerprint(Reader(0, str(folder)))
    assert fingerprint(copy) == before[0]
    (folder / "weights").write_text("1235")
    assert fingerprint(folder) != before[0]
    assert fingerprint(Reader(0, str(folder))) != before[1]


def test_a_large_file_is_read_again_if_it_changes_under_the_same_size_and_date(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(fingerprints, "_LARGE", 0)
    monkeypatch.setattr(fingerprints, "_SETTLED", -1)
    (file := tmp_path / "database").write_text("1234")
    before, state = fingerprint(file), file.stat()
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert fingerprint(file) == before
    while file.stat().st_ctime_ns == state.st_ctime_ns:
        file.write_text("1235")
    os.utime(file, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert fingerprint(file) != before


def test_proteins_count_by_themselves_not_by_the_array_that_they_lie_in():
    both = protloc.read({"a": "MKKLLAAV", "b": "MSTNPQ"})
    assert fingerprint(both[1]) == fingerprint(protloc.read({"b": "MSTNPQ"}))
    others = both[1], both[1].segment(0, 3), protloc.read({"b": "MST"}), protloc.read({"c": "MST"})
    assert len(set(map(fingerprint, others))) == 4


def test_values_that_cannot_be_compared_are_never_the_same():
    assert fingerprint(Reader(lambda: 1)) != fingerprint(Reader(lambda: 2))
