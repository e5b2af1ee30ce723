"""Writing batches to a file in order, so that a killed run can carry on where it stopped."""

import gzip
import inspect
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

import attrs

from protloc import __version__
from protloc.contracts.storage import parts_of
from protloc.data.errors import UserError, counted
from protloc.data.notes import Notes
from protloc.data.proteins import Proteins
from protloc.io.atomic import atomic_write, is_stream, publish
from protloc.io.journal import Contents, Piece, Spool, earlier_spools, read_pieces, remove_spool
from protloc.io.results import compress, is_compressed
from protloc.running.batches import for_batch
from protloc.running.context import Context, log
from protloc.running.fingerprints import fingerprint
from protloc.running.remarks import Remarks, add_remarks, remarks_in, warn_of

Output = str | PathLike[str] | None


class Rendered(NamedTuple):
    """A batch as bytes, with the header that it needs if it is the first."""

    header: bytes
    content: bytes
    notes: Notes
    written: int


def check_resumable(output: Output, resume: bool) -> None:
    if resume and (output is None or is_stream(Path(output))):
        raise UserError("--resume needs the -o FILE of the run that it carries on.")


@attrs.frozen
class Job:
    """`settings` are all that shapes the output. A file that is more than its rendered batches
    is made from them by `assemble`."""

    title: str
    settings: Any
    render: Callable[[Proteins, Context], Rendered]
    assemble: Callable[[Contents, IO[bytes]], None] | None = None

    def run(
        self, batches: Iterator[Proteins], output: Output, resume: bool, context: Context
    ) -> None:
        if output is None:
            for piece in self._pieces(batches, context):
                sys.stdout.buffer.write(piece.content)
                sys.stdout.buffer.flush()
            return
        path = Path(output)
        direct, packed = is_stream(path), is_compressed(path) and not self.assemble
        if direct and not self.assemble:
            with atomic_write(path) as file:
                file.writelines(piece.content for piece in self._pieces(batches, context, packed))
            return
        earlier = earlier_spools(path) if resume else []
        salt = fingerprint(
            __version__, _code_of(self.settings), self.settings, packed, context.seed
        )
        spool = Spool(Path(tempfile.gettempdir(), path.name) if direct else path)
        try:
            for piece in self._pieces(batches, context, packed, salt, earlier):
                spool.add(piece)
            self._finish(spool, path)
        except (Exception, KeyboardInterrupt) as error:
            spool.close()
            if isinstance(error, Exception) or not spool.path.stat().st_size:
                remove_spool(spool.path)
            raise
        spool.close()
        for done in (spool.path, *earlier):
            remove_spool(done)

    def _finish(self, spool: Spool, path: Path) -> None:
        if not self.assemble:
            publish(spool.file, path)
            return
        with ExitStack() as stack:
            file: Any = stack.enter_context(atomic_write(path))
            if is_compressed(path):
                file = stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0))
            self.assemble(spool.contents, file)

    def _pieces(
        self,
        batches: Iterator[Proteins],
        context: Context,
        packed: bool = False,
        salt: str = "",
        earlier: Iterable[Path] = (),
    ) -> Iterator[Piece]:
        """The output in order, the header within its first piece; then a line for each note."""
        render = self.render  # and not the whole job, which would travel to a cluster

        def key(batch: Proteins) -> str:
            spans = batch.codes, batch.starts, batch.ends
            return salt and fingerprint(salt, spans, batch.ids, batch.traits)

        def work(item: tuple[int, Proteins], context: Context) -> Piece:
            number, batch = item
            header, content, notes, written = render(batch, for_batch(context, number))
            content = content if number else header + content
            content = compress(content) if packed else content
            return Piece(key(batch), len(batch), content, remarks_in(notes, batch), written)

        def pieces() -> Iterator[Piece]:
            numbered: Iterator[tuple[int, Proteins]] = enumerate(batches)
            sources, reused = [read_pieces(spool) for spool in earlier], 0
            for item in numbered if sources else ():
                found, wanted = [next(source, None) for source in sources], key(item[1])
                match = next((piece for piece in found if piece and piece.key == wanted), None)
                if match is None:
                    numbered = chain([item], numbered)
                    break
                reused += match.proteins
                yield match
            if sources:
                context.warn(f"Resuming after {counted(reused, 'protein')}.")
            yield from context.stream(work, numbered)

        remarks: Remarks = {}
        read = written = 0
        with context.progress.task(self.title, None) as advance:
            for piece in pieces():
                yield piece
                advance(piece.proteins)
                add_remarks(remarks, piece.remarks)
                read, written = read + piece.proteins, written + piece.written
        warn_of(remarks, context)
        if written < read:
            log.info("Kept %s of %s.", f"{written:,}", counted(read, "protein"))


def _code_of(settings: Any) -> set[Path]:
    """A plugin's code can change without a new version, above all while it is being written."""
    modules = {inspect.getmodule(type(part)) for part in parts_of(settings)}
    return {Path(file) for module in modules if (file := getattr(module, "__file__", None))}
