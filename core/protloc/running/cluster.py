"""Running the items of `Context.map` on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import attrs

from protloc.data.errors import UserError
from protloc.running.context import Context, single_threaded_blas


@attrs.frozen(eq=False)
class Cluster:
    client: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a worker does its share by itself

    @property
    def threads(self) -> int:
        return int(sum(self.client.nthreads().values()))

    def submitter(self, work: Callable[[Any, Any], Any], context: Context) -> Callable[[Any], Any]:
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
    context: Context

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
    where = {"scheduler_file" if address.endswith(".json") else "address": address}
    try:
        client = Client(**where, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address} ({error}).") from None
    with client:
        yield Cluster(client)
