"""Shortcuts that roughly halve training time on a CPU. Mining uses none of them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

_LSTM: Any = torch.lstm


def _byte_dropout(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Dropout that draws seven masks from each random number, where torch draws one."""
    if not training or p == 0:
        return x
    draws = torch.empty(x.numel() // 7 + 1, dtype=torch.int64, device=x.device).random_()
    random_bytes = draws.view(torch.uint8).view(-1, 8)[:, :7].flatten()[: x.numel()]
    cut = round(p * 256)
    return x * (random_bytes.view(x.shape) >= cut).to(x.dtype).mul_(256 / (256 - cut))


def _bfloat16_lstm(padded: Tensor, initial: list[Tensor], weights: list[Tensor], *flags: Any) -> Any:
    halved = [[tensor.bfloat16() for tensor in group] for group in (initial, weights)]
    return [output.float() for output in _LSTM(padded.bfloat16(), *halved, *flags)]


@contextmanager
def fast_training_math(device: torch.device) -> Iterator[None]:
    """Cheap dropout, and bfloat16 products on processors that have them."""
    with ExitStack() as stack:
        torch.set_flush_denormal(True)
        stack.callback(torch.set_flush_denormal, False)
        stack.enter_context(patch("torch.nn.functional.dropout", _byte_dropout))
        if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
            stack.enter_context(patch("torch.lstm", _bfloat16_lstm))
            flags = torch.backends.mkldnn.flags(True, allow_tf32=None, fp32_precision="bf16")
            stack.enter_context(flags)
        yield
