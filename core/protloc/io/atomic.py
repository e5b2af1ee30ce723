"""Files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from protloc.data.errors import UserError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse, before long work, a path that cannot be written."""
    target = Path(path)
    if target.is_dir():
        raise UserError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise UserError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not (is_stream(target) or os.access(target.resolve().parent, os.W_OK)):
        raise UserError(f"Cannot write {path}: its folder is read-only.")


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or device, such as /dev/null, which must not be replaced."""
    descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (path.exists() and not path.is_file())


def partial_path(path: Path) -> Path:
    """A new name beside `path` for its unfinished content."""
    target = path.resolve()
    return target.with_name(f"{target.name[:200]}.{os.urandom(4).hex()}.partial")


def publish(file: IO[bytes], path: Path) -> None:
    """Close a finished partial file and give it its final name."""
    file.flush()
    os.fsync(file.fileno())
    file.close()
    if path.exists():
        shutil.copymode(path, file.name)
    Path(file.name).replace(path.resolve())


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A binary file that replaces `path` only if the block ends without an error."""
    check_writable(path)
    if is_stream(Path(path)):
        with Path(path).open("ab") as file:
            yield file
        return
    partial = partial_path(Path(path))
    try:
        with partial.open("xb") as file:
            yield file
            publish(file, Path(path))
    finally:
        partial.unlink(missing_ok=True)
