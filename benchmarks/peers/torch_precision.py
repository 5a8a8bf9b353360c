"""Print `float32` or `bfloat16`: the precision in which PyTorch runs SigLIP 2's MLP faster on this CPU."""

import timeit

import torch

TOKEN_COUNT = 8 * 196  # One batch of the baseline script.
WIDTH = 768


@torch.inference_mode()
def measure_seconds(precision_name: str) -> float:
    """Return the best time of one linear layer in the precision `precision_name`."""
    precision = getattr(torch, precision_name)
    layer = torch.nn.Linear(WIDTH, 4 * WIDTH, dtype=precision)
    tokens = torch.randn(TOKEN_COUNT, WIDTH, dtype=precision)
    return min(timeit.repeat(lambda: layer(tokens), number=1, repeat=5))


print(min(("float32", "bfloat16"), key=measure_seconds))
