"""Choosing a device, and staying within its memory."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import torch

from jre_core.arrays import Ints, length_sorted_batches
from jre_core.errors import ModelError

T = TypeVar("T")


def choose_device(name: str, worker: int = 0) -> torch.device:
    """Resolve `auto`, `cpu`, `cuda` or `cuda:N`. Consecutive workers get consecutive GPUs."""
    kind, _, index = name.partition(":")
    if name not in ("auto", "cpu", "cuda") and not (kind == "cuda" and index.isdigit()):
        raise ModelError(f"unknown device {name!r}: use auto, cpu, cuda or cuda:N")
    n_gpus = 0 if name == "cpu" else torch.cuda.device_count()
    if kind == "cuda" and int(index or 0) >= n_gpus:
        raise ModelError(f"device {name} was asked for, but torch sees {n_gpus} CUDA GPUs here")
    if not n_gpus:
        return torch.device("cpu")
    return torch.device("cuda", int(index) if index else worker % n_gpus)


def padded_limit(device: torch.device) -> int:
    """The most tokens, padding included, in one forward pass. A CPU wants them in its cache."""
    return 2_000 if device.type == "cpu" else 32_000


def map_batches(function: Callable[[Ints], T], lengths: Ints, max_padded: int) -> Iterator[tuple[Ints, T]]:
    """Apply `function` to length-sorted groups of indexes, halving any that exhaust the GPU."""
    pending = list(length_sorted_batches(lengths, max_padded))[::-1]
    while pending:
        batch = pending.pop()
        try:
            result = function(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
            pending += np.array_split(batch, 2)[::-1]
        else:
            yield batch, result
