"""Work that is shared within one call."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar, cast

import attrs
import numpy as np

T = TypeVar("T")


class Cache:
    """Values by key, dropping the least recently used past `budget` bytes.

    A value's size is its `nbytes`, or else that of all that it holds. Threads that want the same
    missing value build it once.
    """

    def __init__(self, budget: int = 512 * 2**20) -> None:
        self.budget = budget
        self._values: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._building: dict[Hashable, threading.Lock] = {}
        self._size = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.budget,)

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        """The value kept under `key`, built if there is none."""
        return self.update(key, lambda value: build() if value is None else cast(T, value))

    def update(self, key: Hashable, change: Callable[[Any], T]) -> T:
        """Keep and return `change(value)`, where `value` is the one kept so far, or None."""
        with self._lock:
            building = self._building.setdefault(key, threading.Lock())
        with building:
            with self._lock:
                old, _ = self._values.get(key, (None, 0))
            value = change(old)
            self._keep(key, value)
        return value

    def _keep(self, key: Hashable, value: Any) -> None:
        size = _size(value, {}) + 1024
        with self._lock:
            self._size -= self._values.pop(key, (None, 0))[1]
            if size > self.budget:
                self._building.pop(key, None)
                return
            self._values[key] = value, size
            self._size += size
            while self._size > self.budget:
                dropped, (_, freed) = self._values.popitem(last=False)
                self._building.pop(dropped, None)
                self._size -= freed


def _size(value: Any, seen: dict[int, Any]) -> int:
    """Bytes, with each object counted once."""
    if id(value) in seen:
        return 0
    seen[id(value)] = value
    held: Any
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return value.nbytes + sum(map(sys.getsizeof, value.ravel().tolist()))
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, Mapping):
        held = (*value, *value.values())
    elif isinstance(value, tuple | list | set | frozenset):
        held = value
    elif attrs.has(type(value)):
        held = [getattr(value, field.name, None) for field in attrs.fields(type(value))]
    else:
        held = () if callable(value) else getattr(value, "__dict__", {}).values()
    return sys.getsizeof(value) + sum(_size(item, seen) for item in held)
