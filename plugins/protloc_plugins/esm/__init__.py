"""The ESM-2 protein language models. Only `arithmetic` and `transformer` import torch."""
