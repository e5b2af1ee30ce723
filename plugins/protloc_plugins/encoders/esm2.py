"""Embeddings from the ESM-2 protein language models."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import attrs
import numpy as np

from protloc import (
    ALPHABET,
    Context,
    Encoder,
    Features,
    Floats,
    Proteins,
    UserError,
    check_feature_size,
    param,
)
from protloc_plugins.disk_cache import DiskCache, digest
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.esm.checkpoint import Checkpoint

if TYPE_CHECKING:
    from protloc_plugins.esm.transformer import Transformer

LONGEST = 1022
"""The most residues that ESM-2 was trained on."""

_POOLS: dict[str, Callable[..., Floats]] = {"mean": np.mean, "max": np.max, "spread": np.std}
_loading = threading.Lock()


@attrs.frozen
class Esm2(Encoder):
    """ESM-2's states for each residue, pooled over the protein and over its ends.

    One block of the model's width (320 for 8M, 480 for 35M, 640 for 150M) for each pool: mean.1
    and so on, then n20.1 for the mean of the first 20 residues and c10.1 for the last 10. A long
    protein loses its middle. An empty one has zeros. Results are kept on disk, under PROTLOC_CACHE
    or the user's cache folder. Needs the extra `esm`. From Lin et al. (2023).
    """

    movable: ClassVar[tuple[str, ...]] = ("checkpoint", "device", "precision")

    checkpoint: str = param("facebook/esm2_t12_35M_UR50D", "A Hugging Face name, or a folder.")
    revision: str | None = param(None, "A commit on the hub, to pin the weights.")
    layer: int | None = param(None, "Stop after this layer; the last if unset.", at_least=1)
    pools: tuple[Literal["mean", "max", "spread"], ...] = param(
        ("mean", "max"), "Over all residues kept. spread is the standard deviation."
    )
    first: tuple[int, ...] = param((20, 60), "Means of this many first residues.", at_least=1)
    last: tuple[int, ...] = param((10,), "Means of this many last residues.", at_least=1)
    keep_first: int = param(200, "Residues kept from the start of a long protein.", at_least=1)
    keep_last: int = param(100, "Residues kept from its end.", at_least=1)
    restore_met: bool = param(
        False, "Show the model an M before each protein, in a recipe that trims the first Met."
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = param("auto", "auto: a GPU if there is one.")
    precision: Literal["auto", "float32"] = param(
        "auto", "auto: 8-bit products on an x86 CPU, which are faster and a little noisy."
    )

    def __attrs_post_init__(self) -> None:
        if self.keep_first + self.keep_last > LONGEST:
            raise UserError(f"'keep_first' and 'keep_last' must not add up to more than {LONGEST}.")
        if not self._pool_names():
            raise UserError("'pools', 'first' and 'last' are all empty. Fill one of them.")
        if max(self.first, default=0) > self.keep_first:
            raise UserError(f"'first' must not pass keep_first ({self.keep_first}).")
        if max(self.last, default=0) > self.keep_last:
            raise UserError(f"'last' must not pass keep_last ({self.keep_last}).")
        check_distinct(pools=self._pool_names())

    @property
    def external(self) -> bool:
        return True

    def encode(self, proteins: Proteins, context: Context) -> Features:
        pools, width = self._pool_names(), self.find(context).width
        check_feature_size(len(proteins), len(pools) * width)
        values = np.zeros((len(proteins), len(pools), width), dtype=np.float32)
        self.summarise(proteins, self.pool, pools, values, context)
        names = [f"{pool}.{unit + 1}" for pool in pools for unit in range(width)]
        words = [
            *self.pools,
            *(f"first {n}" for n in self.first),
            *(f"last {n}" for n in self.last),
        ]
        blocks = tuple((f"esm2, {word}", width) for word in words)
        return Features(values.reshape(len(proteins), len(names)), names, blocks=blocks)

    def pool(self, states: Floats) -> Floats:
        """One row a pool, from one row a residue."""
        ends = [*(states[:n] for n in self.first), *(states[-n:] for n in self.last)]
        whole = [_POOLS[pool](states, axis=0) for pool in self.pools]
        return np.array([*whole, *(end.mean(axis=0) for end in ends)])

    def find(self, context: Context) -> Checkpoint:
        """The checkpoint, which is downloaded if need be."""
        named = self.checkpoint, self.revision
        found = context.cache.get(("esm2", named), lambda: Checkpoint.find(*named))
        if (self.layer or 0) > found.layers:
            raise UserError(f"'layer' is {self.layer}, but {self.checkpoint} has {found.layers}.")
        return found

    def summarise(
        self,
        proteins: Proteins,
        summary: Callable[[Floats], Floats],
        name: object,
        out: Floats,
        context: Context,
    ) -> None:
        """Set `out[row]` to the `summary` of the states of each protein that is not empty.

        Summaries are cached under `name`, whose `repr` must say all about the function.
        """
        found, disk = self.find(context), DiskCache.open("esm2", context)
        layers = self.layer or found.layers
        recipe = digest(found, layers, self.restore_met, self.precision, name, out.dtype.str)
        rows_of: dict[bytes, list[int]] = {}
        for row, codes in enumerate(proteins.as_bytes()):
            if len(codes) > self.keep_first + self.keep_last:
                codes = codes[: self.keep_first] + codes[-self.keep_last :]
            if codes:
                rows_of.setdefault(codes, []).append(row)
        missing = []
        for codes, rows in rows_of.items():
            if content := disk.read(digest(recipe, codes)):
                out[rows] = np.frombuffer(content, out.dtype).reshape(out.shape[1:])
            else:
                missing.append(codes)
        lead, dtype = bytes([ALPHABET.index("M")] * self.restore_met), out.dtype

        def embed(codes: bytes, context: Context) -> Any:
            with _loading:
                model = _load(found, layers, self.device, self.precision)
            states = model.states(np.frombuffer(lead + codes, np.uint8))[len(lead) :]
            result = summary(states).astype(dtype)
            disk.write(digest(recipe, codes), result.tobytes())
            return result

        for codes, result in zip(missing, context.map(embed, missing, "Embedding"), strict=True):
            out[rows_of[codes]] = result

    def _pool_names(self) -> list[str]:
        return [*self.pools, *(f"n{n}" for n in self.first), *(f"c{n}" for n in self.last)]


@lru_cache(maxsize=1)
def _load(checkpoint: Checkpoint, layers: int, device: str, precision: str) -> "Transformer":
    from protloc_plugins.esm.transformer import Transformer, choose_device, has_int8

    device = choose_device(device)
    int8 = precision == "auto" and device == "cpu" and has_int8()
    return Transformer(checkpoint, layers, device, int8)
