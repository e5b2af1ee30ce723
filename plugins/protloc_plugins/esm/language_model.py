"""What the ESM-2 encoders share: which model runs and how, and the cache of its results."""

import threading
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self

import attrs
import numpy as np

from protloc import Context, Floats, Plugin, Proteins, UserError, param
from protloc.toolbox import fingerprint
from protloc_plugins.disk_cache import DiskCache
from protloc_plugins.esm.checkpoint import Checkpoint

LONGEST = 1022
"""The most residues that ESM-2 was trained on."""

_WITHIN_TWO_PERCENT = {
    "2174db99877897849c6116fa9fac93bc": "facebook/esm2_t12_35M_UR50D",
}
"""The weights for which tests/benchmarks/esm2.py finds bfloat16 that close to transformers."""

_FORMAT = 2
_loading = threading.Lock()


@attrs.frozen(slots=False)
class LanguageModel(Plugin):
    """The parameters that decide ESM-2's states."""

    movable: ClassVar[tuple[str, ...]] = ("checkpoint", "fingerprint", "device", "precision")

    checkpoint: str = param("facebook/esm2_t12_35M_UR50D", "A Hugging Face name, or a folder.")
    revision: str | None = param(None, "A commit on the hub.")
    fingerprint: str = param(
        "", "Of the weights: filled in by training, and checked at each use. any: accept others."
    )
    layer: int | None = param(None, "Stop after this layer; the last if unset.", at_least=1)
    normalise: bool = param(
        False, "Give each residue of an earlier `layer` mean 0 and variance 1, much as in the last."
    )
    restore_met: bool = param(
        False, "Show the model an M before each protein, in a recipe that trims the first Met."
    )
    rare_letters: bool = param(True, "Show the model U, O, B and Z; otherwise C, K, X and X.")
    device: Literal["auto", "cpu", "cuda", "mps"] = param("auto", "auto: a GPU if there is one.")
    precision: Literal["auto", "float32", "bfloat16", "int8"] = param(
        "auto",
        "auto: bfloat16 where that is faster and within 2%, else float32. int8 is neither, and "
        "serves models of protloc 0.1.",
    )

    @classmethod
    def upgrade(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Models of protloc 0.1 keep the states that they were trained on."""
        if "normalise" in fields:
            return fields
        precision = "int8" if fields["precision"] == "auto" else fields["precision"]
        return {**fields, "normalise": True, "rare_letters": False, "precision": precision}

    @property
    def external(self) -> bool:
        return True

    def depends_on(self) -> Any:
        found = self.find(Context())
        return found.config, found.weights, self._arithmetic(found)

    def sealed(self) -> Self:
        """The plugin for a trained model, which refuses other weights."""
        return attrs.evolve(self, fingerprint=self.find(Context()).fingerprint)

    def find(self, context: Context) -> Checkpoint:
        """The checkpoint, which is downloaded if need be."""
        named = self.checkpoint, self.revision
        found = context.cache.get(("esm2", named), lambda: Checkpoint.find(*named))
        if (self.layer or 0) > found.layers:
            raise UserError(f"'layer' is {self.layer}, but {self.checkpoint} has {found.layers}.")
        if self.fingerprint not in ("", "any", found.fingerprint):
            raise UserError(
                f"'{self.checkpoint}' does not hold the ESM-2 weights that were used in training, "
                "so the scores would be wrong. Name the original with --set checkpoint=FOLDER, "
                "train again, or accept these with --set fingerprint=any."
            )
        return found

    def letters(self, proteins: Proteins) -> list[str]:
        """The sequences as the model is to see them."""
        return proteins.sequences(as_given=self.rare_letters)

    def summaries(
        self,
        sequences: Iterable[str],
        summary: Callable[[Floats], Any],
        name: object,
        dtype: Any,
        context: Context,
    ) -> dict[str, Any]:
        """The flattened `summary` of the states of each sequence that is not empty.

        Summaries are kept on disk under `name`, which must say all about the function.
        """
        found, disk = self.find(context), DiskCache.open("esm2", context)
        layers, precision = self.layer or found.layers, self._arithmetic(found)
        normalise, lead = self.normalise and layers < found.layers, "M" * self.restore_met
        settings = layers, normalise, lead, precision, name, np.dtype(dtype).str
        recipe = fingerprint(_FORMAT, found.fingerprint, settings)
        kept = {one: disk.read(fingerprint(recipe, one)) for one in dict.fromkeys(sequences) if one}

        def embed(sequence: str, context: Context) -> bytes:
            with _loading:
                model = _load(found, layers, self.device, precision)
            states = model.states(lead + sequence, normalise)[len(lead) :]
            content: bytes = summary(states).astype(dtype).tobytes()
            disk.write(fingerprint(recipe, sequence), content)
            return content

        # PyTorch compiles its products for each length, and keeps only the latest.
        missing = sorted((one for one, content in kept.items() if not content), key=len)[::-1]
        kept.update(zip(missing, context.map(embed, missing, "Embedding"), strict=True))
        return {one: np.frombuffer(content or b"", dtype) for one, content in kept.items()}

    def _arithmetic(self, found: Checkpoint) -> str:
        if self.precision != "auto":
            return self.precision
        if found.fingerprint not in _WITHIN_TWO_PERCENT:
            return "float32"
        from protloc_plugins.esm.arithmetic import bfloat16_pays

        return "bfloat16" if bfloat16_pays(self.device) else "float32"


@lru_cache(maxsize=1)
def _load(checkpoint: Checkpoint, layers: int, device: str, precision: str) -> Any:
    from protloc_plugins.esm.transformer import Transformer

    return Transformer(checkpoint, layers, device, precision)
