"""An unfinished output file, with a record of its batches from which a killed run carries on."""

import glob
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import orjson

from protloc.io.atomic import partial_path
from protloc.running.remarks import Remarks

Contents = Callable[[], Iterator[IO[bytes]]]
"""Each time it is called, gives a file positioned at each rendered batch in turn."""


class Piece(NamedTuple):
    """A rendered batch. `key` stands for its proteins and for all that shaped the result."""

    key: str
    proteins: int
    content: bytes
    remarks: Remarks
    written: int
    """The proteins that it holds, which are fewer if only some are kept."""


class Spool:
    """NAME.XXXX.partial, which holds the pieces, and NAME.XXXX.journal, which lists them."""

    def __init__(self, output: Path) -> None:
        self.path = partial_path(output)
        self.file = self.path.open("xb")
        self._journal = _journal_of(self.path).open("xb", buffering=0)
        self._offsets: list[int] = []

    def add(self, piece: Piece) -> None:
        self._offsets.append(self.file.tell())
        self.file.write(piece.content)
        self.file.flush()
        check = [len(piece.content), zlib.crc32(piece.content)]
        entry = [piece.key, piece.proteins, piece.remarks, piece.written, *check]
        self._journal.write(orjson.dumps(entry) + b"\n")

    def contents(self) -> Iterator[IO[bytes]]:
        """The file, positioned at each piece in turn."""
        with self.path.open("rb") as file:
            for offset in self._offsets:
                file.seek(offset)
                yield file

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, closing repeats the error of writing
            self.file.close()
        self._journal.close()


def earlier_spools(output: Path) -> list[Path]:
    """What killed runs left of this output, the furthest along first."""
    pattern = glob.escape(partial_path(output).name.rsplit(".", 2)[0]) + ".????????.partial"
    found = output.resolve().parent.glob(pattern)
    return sorted(found, key=lambda path: path.stat().st_size, reverse=True)


def read_pieces(spool: Path) -> Iterator[Piece]:
    """The pieces that were written whole."""
    listing = _journal_of(spool)
    with suppress(OSError, ValueError), spool.open("rb") as file, listing.open("rb") as journal:
        for line in journal:
            key, proteins, remarks, written, size, checksum = orjson.loads(line)
            if zlib.crc32(content := file.read(size)) != checksum:
                return
            yield Piece(key, proteins, content, remarks, written)


def remove_spool(spool: Path) -> None:
    spool.unlink(missing_ok=True)
    _journal_of(spool).unlink(missing_ok=True)


def _journal_of(spool: Path) -> Path:
    return spool.with_suffix(".journal")
