"""Helpers for ragged data held in flat arrays."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]


def bounds_of(lengths: Ints | Sequence[int]) -> Ints:
    """The n + 1 offsets that delimit n consecutive runs of these lengths."""
    bounds = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def concatenated_ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, joined."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def length_sorted_batches(lengths: Ints, max_padded: int) -> Iterator[Ints]:
    """Indexes, longest first, in groups whose padded size fits. A longer item goes alone."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, max_padded // max(1, int(lengths[order[start]])))
        yield order[start : start + size]
        start += size


def padded_rows(starts: Ints, lengths: Ints) -> tuple[Ints, Bools]:
    """A [run, step] grid of each run's flat indexes, and which cells aren't padding."""
    steps = np.arange(lengths.max(initial=0))
    present = steps < lengths[:, None]
    return np.where(present, starts[:, None] + steps, 0), present
