"""Costly results, such as those of searches, kept between runs.

Every entry is named by the `fingerprint` of all that determines it, and appears by an atomic
rename. So runs share the folder without locks, and a killed run leaves only whole entries.
"""

import os
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import attrs

from protloc import Context
from protloc.toolbox import cache_folder


@attrs.frozen
class DiskCache:
    """One folder of entries."""

    folder: Path

    @classmethod
    def open(cls, name: str, context: Context) -> Self:
        """The folder `name` under PROTLOC_CACHE, or else under the user's cache folder."""
        return cls(cache_folder(name, context))

    def read(self, key: str) -> bytes | None:
        """The entry, or None if it is missing or fails its checksum."""
        try:
            return zlib.decompress((self.folder / key).read_bytes())
        except (OSError, zlib.error):
            return None

    def write(self, key: str, content: bytes) -> None:
        """Keep an entry if there is room: a full disk must not lose a search's result."""
        partial = self.folder / f"{key}.{os.urandom(6).hex()}.partial"
        with suppress(OSError):
            try:
                partial.write_bytes(zlib.compress(content, 1))
                partial.replace(self.folder / key)
            finally:
                partial.unlink(missing_ok=True)

    def get(self, key: str, build: Callable[[], bytes]) -> bytes:
        """The entry, built if there is none."""
        if (content := self.read(key)) is None:
            self.write(key, content := build())
        return content

    def get_folder(self, key: str, fill: Callable[[Path], None]) -> Path:
        """An entry that is a folder, which `fill` fills if there is none."""
        final = self.folder / key
        if not final.is_dir():
            with tempfile.TemporaryDirectory(".partial", key, self.folder) as scratch:
                (partial := Path(scratch) / key).mkdir()
                fill(partial)
                try:
                    partial.rename(final)
                except OSError:
                    if not final.is_dir():  # otherwise another run got there first
                        raise
        return final
