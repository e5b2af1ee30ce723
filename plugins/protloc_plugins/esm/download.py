"""Fetching a checkpoint from the Hugging Face hub."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from protloc import UserError

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def weight_files(folder: Path) -> list[Path]:
    """The files of a checkpoint's weights, in the safer format if it has both."""
    return sorted(folder.glob(_WEIGHTS[0])) or sorted(folder.glob(_WEIGHTS[1]))


def download(name: str, revision: str | None) -> Path:
    """The folder of the hub's checkpoint. Only the first run needs the network."""
    with suppress(Exception):
        if folder := _snapshot(name, revision, offline=True):
            return folder
    problem = "it has no weights"
    try:
        with _hub_subdued():
            if folder := _snapshot(name, revision, offline=False):
                return folder
    except Exception as error:  # the hub's HTTP and storage clients each raise their own kinds
        problem = str(error).strip().partition("\n")[0][:200] or type(error).__name__
    raise UserError(
        f"'{name}' is not a folder, and could not be fetched from the Hugging Face hub "
        f"({problem}). Check the name and the network, or set 'checkpoint' to a folder."
    )


def _snapshot(name: str, revision: str | None, offline: bool) -> Path | None:
    from huggingface_hub import snapshot_download

    for weights in _WEIGHTS:
        patterns = ["config.json", weights]
        with suppress(*[FileNotFoundError] * offline):
            folder = Path(
                snapshot_download(
                    name, revision=revision, allow_patterns=patterns, local_files_only=offline
                )
            )
            if _is_complete(folder):
                return folder
    return None


@contextmanager
def _hub_subdued() -> Iterator[None]:
    """No log of each retry, and a progress bar only where protloc would give messages."""
    from huggingface_hub import utils as hub

    log = logging.getLogger("huggingface_hub")
    quiet = not logging.getLogger("protloc").isEnabledFor(logging.INFO)
    level, hide = log.level, quiet and not hub.are_progress_bars_disabled()
    log.setLevel(logging.CRITICAL)
    if hide:
        hub.disable_progress_bars()
    try:
        yield
    finally:
        log.setLevel(level)
        if hide:
            hub.enable_progress_bars()


def _is_complete(folder: Path) -> bool:
    """A broken-off download may have left some of a large model's shards."""
    files = weight_files(folder)
    if not (files and (folder / "config.json").exists()):
        return False
    _, sharded, count = files[0].stem.rpartition("-of-")
    return not sharded or len(files) == int(count)
