"""The forward pass of ESM-2, for one protein at a time.

Padded batches waste most of a CPU's time, and would make a protein's result depend on its
neighbours. One protein's few hundred rows are enough to keep a matrix product efficient.
"""

import torch
from torch.nn import functional

from protloc import Floats, UserError
from protloc_plugins.esm.arithmetic import Step, Tensor, choose_device, linear
from protloc_plugins.esm.checkpoint import Checkpoint

_START, _END = 0, 2
_TOKENS = {letter: token for token, letter in enumerate("LAGVSERTIDPKQNFYMHWCXBUZO", 4)}


class Transformer:
    """The first `layers` layers of a checkpoint. Threads may share one."""

    def __init__(self, checkpoint: Checkpoint, layers: int, device: str, precision: str) -> None:
        weights, device = checkpoint.read(), choose_device(device)
        width, self._heads = checkpoint.width, checkpoint.heads
        size = width // self._heads

        def pair(name: str) -> tuple[Tensor, Tensor]:
            weight, bias = weights.pop(f"{name}.weight"), weights.pop(f"{name}.bias")
            return weight.to(device, torch.float32), bias.to(device, torch.float32)

        def norm(weight: Tensor = None, bias: Tensor = None) -> Step:
            return lambda x: functional.layer_norm(x, (width,), weight, bias, checkpoint.epsilon)

        # With the halves of each head interleaved, the rotary embedding is one complex product.
        order = torch.arange(width).view(self._heads, 2, -1).transpose(1, 2).reshape(-1)

        def layer(name: str) -> tuple[Step, ...]:
            parts = (pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
            weight, bias = (
                torch.cat([q[order], k[order], v]) for q, k, v in zip(*parts, strict=True)
            )
            return (
                norm(*pair(f"{name}.attention.LayerNorm")),
                linear(weight, bias, precision),
                linear(*pair(f"{name}.attention.output.dense"), precision),
                norm(*pair(f"{name}.LayerNorm")),
                linear(*pair(f"{name}.intermediate.dense"), precision),
                linear(*pair(f"{name}.output.dense"), precision),
            )

        try:
            self._layers = [layer(f"encoder.layer.{number}") for number in range(layers)]
            self._whole = layers == checkpoint.layers
            self._last_norm = norm(*pair("encoder.emb_layer_norm_after")) if self._whole else norm()
            self._embeddings = weights["embeddings.word_embeddings.weight"].to(device).float()
        except KeyError as error:
            raise UserError(f"The checkpoint lacks {error}. Download it again.") from None
        if checkpoint.token_dropout:  # training blanked 80% of the 15% of tokens that it masked
            self._embeddings = self._embeddings * (1 - 0.15 * 0.8)
        angles = torch.outer(torch.arange(1025.0), 1 / 10000 ** (torch.arange(0, size, 2) / size))
        self._turns = torch.polar(torch.ones_like(angles), angles)[:, None].to(device)

    def states(self, sequence: str, normalise: bool) -> Floats:
        """One row for each of up to 1,023 residues. The model's last layer is always normalised."""
        torch.set_num_threads(1)  # proteins share the cores, and no result depends on their number
        tokens = torch.tensor([_START, *map(_TOKENS.__getitem__, sequence), _END])
        count, heads = len(tokens), self._heads
        with torch.inference_mode():
            x = self._embeddings[tokens]
            for attention_norm, project, merge, dense_norm, widen, narrow in self._layers:
                fused = project(attention_norm(x)).float().view(count, 3 * heads, -1)
                queries_and_keys = fused.view(count, 3 * heads, -1, 2)[:, : 2 * heads]
                torch.view_as_complex(queries_and_keys).mul_(self._turns[:count])
                parts = fused.transpose(0, 1)[None].chunk(3, dim=1)
                attended = functional.scaled_dot_product_attention(*parts)[0]
                x += merge(attended.transpose(0, 1).reshape(count, -1))
                x += narrow(functional.gelu(widen(dense_norm(x))))
            if self._whole or normalise:
                x = self._last_norm(x)
            states: Floats = x[1:-1].cpu().numpy()
        return states
