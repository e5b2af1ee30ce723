"""Running the items of `Context.map` on a Dask cluster."""

import json
import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

from protloc.data.errors import UserError
from protloc.running.cores import single_threaded_blas

FILE_WAIT = 30
"""Seconds for a scheduler that was started beside the command to write its file."""


@attrs.frozen(eq=False)
class Cluster:
    client: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a worker does its share by itself

    @property
    def threads(self) -> int:
        return int(sum(self.client.nthreads().values()))

    def submitter(self, work: Callable[[Any, Any], Any], context: Any) -> Callable[[Any], Any]:
        """A function that starts `work` on an item.

        The work, which may hold a whole model, travels once, as a task of its own: unlike
        scattered data, the scheduler can make it again when a worker dies.
        """
        import cloudpickle

        with warnings.catch_warnings(action="ignore"):  # Dask advises scattering what is large
            job = self.client.submit(_Job, cloudpickle.dumps((work, context)), pure=False)
        return lambda item: _Pending(self.client.submit(_Job.run, job, item, pure=False), context)


class _Job:
    """Work as a worker holds it, with a cache that lasts from item to item."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.work, self.context = pickle.loads(packed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, (self.packed,)

    def run(self, item: Any) -> tuple[Any, list[str]]:
        with single_threaded_blas():
            return self.work(item, self.context), self.context.warnings


@attrs.frozen
class _Pending:
    future: Any
    context: Any

    def result(self) -> Any:
        result, messages = self.future.result()
        for message in messages:
            self.context.warn(message)
        return result

    def cancel(self) -> None:
        self.future.release()


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """`address` is a scheduler's, or the path of the JSON file that it wrote."""
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask: install protloc with the extra [dask].") from None
    if address.endswith(".json"):
        address = _address_in(Path(address))
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address} ({error}).") from None
    with client:
        yield Cluster(client)


def _address_in(file: Path) -> str:
    """Dask itself would wait for the file for ever."""
    for attempt in range(FILE_WAIT * 4 + 1):
        try:
            return str(json.loads(file.read_bytes())["address"])
        except (OSError, ValueError, LookupError, TypeError):  # not yet there, or half written
            if not file.parent.is_dir():
                break
        if attempt == 4:
            logging.getLogger("protloc").info("Waiting up to %s s for %s.", FILE_WAIT, file)
        time.sleep(0.25)
    raise UserError(
        f"{file} {'holds no address' if file.exists() else 'does not exist'}. Give the file that "
        "`dask scheduler --scheduler-file` writes, or the scheduler's address."
    )
