"""An ESM-2 checkpoint: its files, its shape and the fingerprint of its weights."""

import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import attrs

from protloc import Context, UserError
from protloc.toolbox import fingerprint
from protloc_plugins.disk_cache import DiskCache
from protloc_plugins.esm.download import download, weight_files

_USED = re.compile(r"(encoder\.|embeddings\.word_embeddings).*(weight|bias)")


def require_torch(plugin: str) -> None:
    """Refuse, with the remedy, if the extra is not installed."""
    if not all(map(find_spec, ("torch", "safetensors", "huggingface_hub"))):
        raise UserError(f"{plugin} needs PyTorch. Install it with: pip install 'protloc[esm]'")


@attrs.frozen
class Checkpoint:
    """The files and the shape of one model."""

    config: Path
    weights: tuple[Path, ...]
    width: int
    heads: int
    layers: int
    epsilon: float
    token_dropout: bool
    fingerprint: str = ""
    """Of the shape and the numbers, so the same for a copy that was saved in another format."""

    @classmethod
    def find(cls, name: str, revision: str | None) -> Self:
        """The checkpoint in the folder `name`, or else the hub's, downloaded once."""
        require_torch("esm2")
        folder = Path(name).expanduser()
        folder = folder.resolve() if folder.is_dir() else download(name, revision)
        file, weights = folder / "config.json", tuple(weight_files(folder))
        try:
            config = json.loads(file.read_bytes())
            shape = [config[k] for k in ("hidden_size", "num_attention_heads", "num_hidden_layers")]
            is_esm2 = (
                config["model_type"] == "esm" and config["position_embedding_type"] == "rotary"
            )
        except (OSError, ValueError, KeyError, TypeError):
            is_esm2 = False
        if not (is_esm2 and weights) or config.get("is_folding_model"):
            raise UserError(
                f"'{name}' is not an ESM-2 checkpoint. It must hold the config.json and the "
                "weights of a model such as facebook/esm2_t12_35M_UR50D."
            )
        shape += [config.get("layer_norm_eps", 1e-5), config.get("token_dropout", False)]
        found = cls(file, weights, *shape)

        def numbers() -> bytes:
            tensors = sorted(found.read().items())
            parts = [(key, fingerprint(tensor.float().numpy())) for key, tensor in tensors]
            return fingerprint(shape, parts).encode()

        known = DiskCache.open("esm2-weights", Context()).get(fingerprint(file, weights), numbers)
        return attrs.evolve(found, fingerprint=known.decode())

    def read(self) -> dict[str, Any]:
        """The tensors that states depend on, by name."""
        import torch
        from safetensors.torch import load_file

        tensors = {}
        for file in self.weights:
            try:
                if file.suffix == ".bin":
                    tensors.update(torch.load(file, map_location="cpu", weights_only=True))
                else:
                    tensors.update(load_file(file))
            except Exception as error:
                raise UserError(f"Cannot read {file} ({error}). Download it again.") from None
        # transformers saves a LayerNorm's weight and bias under either pair of names.
        named = {
            name.removeprefix("esm.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
            for name, tensor in tensors.items()
        }
        return {name: tensor for name, tensor in named.items() if _USED.fullmatch(name)}
