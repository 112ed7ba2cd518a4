from itertools import product

import numpy as np
import pytest
import torch

from jre_core.model.config import Architecture
from jre_core.model.entities import EntityHead, spans_of


@pytest.mark.parametrize("seed", range(5))
def test_decoding_finds_the_likeliest_well_formed_labels(seed):
    torch.manual_seed(seed)
    head = EntityHead(Architecture(), state_width=6, n_types=2).requires_grad_(False)
    lengths, states = np.array([4, 1, 3]), 5 * torch.randn(8, 6)
    labels, log_probabilities = head.decode(states, lengths)

    table = head(states, torch.arange(9)[None], torch.tensor(0)).numpy()
    for start, end in (0, 4), (4, 5), (5, 8):
        best = max(
            (
                sum(table[start + i, p, n] for i, (p, n) in enumerate(zip((0, *path), path, strict=False))),
                path,
            )
            for path in product(range(9), repeat=end - start)
            if not head.leaves_open[path[-1]]
        )
        assert tuple(labels[start:end]) == best[1]
        assert log_probabilities[start:end].sum() == pytest.approx(best[0], abs=1e-4)


def test_spans_are_read_from_labels():
    spans = spans_of(np.array([0, 1, 2, 3, 8, 4]), -np.ones(6, np.float32), np.array([0, 5, 6]))
    assert (spans.first.tolist(), spans.last.tolist(), spans.types.tolist()) == (
        [1, 4, 5],
        [3, 4, 5],
        [0, 1, 0],
    )
    assert spans.log_probabilities.tolist() == [-4, -2, -1]
