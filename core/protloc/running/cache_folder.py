"""Where results are kept between runs."""

import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from protloc.running.context import Context


def cache_folder(name: str, context: Context | None = None) -> Path:
    """The writable folder `name` under PROTLOC_CACHE, or else under the user's cache folder.

    If neither can be written it is a temporary folder, and `context` warns of that.
    """
    root = Path(os.environ.get("PROTLOC_CACHE") or platformdirs.user_cache_path("protloc"))
    folder = root.expanduser().absolute() / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        if context:
            context.warn(
                f"Cannot write to {root}, so results are not kept. Set PROTLOC_CACHE to a folder."
            )
        folder = Path(_stand_in().name) / name
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _stand_in() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="protloc-")
