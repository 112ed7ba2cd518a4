from itertools import product

import numpy as np
import pytest
import torch

from jre_core.model.config import Architecture
from jre_core.model.entities import EntityHead, LabelScheme

LENGTHS = np.array([4, 1, 3])
SENTENCES = range(4), range(4, 5), range(5, 8)


def well_formed(n_tokens):
    """Every sequence of O, B, I, L and U for one type."""
    for path in product(range(5), repeat=n_tokens):
        if all((a in (1, 2)) == (b in (2, 3)) for a, b in zip((0, *path), (*path, 0), strict=True)):
            yield path


def path_scores(table, tokens, layer):
    return {
        path: sum(table[t, layer, a, b] for t, a, b in zip(tokens, (0, *path), path, strict=False))
        for path in well_formed(len(tokens))
    }


def head_and_states(seed, **settings):
    torch.manual_seed(seed)
    return EntityHead(Architecture(**settings), state_width=6, n_types=2), (
        5 * torch.randn(8, 6)
    ).requires_grad_()


@pytest.mark.parametrize("seed", range(4))
def test_the_crf_agrees_with_enumeration(seed):
    head, states = head_and_states(seed)
    labels, log_probabilities = head.decode(states, LENGTHS)
    table, expected_loss = head(states, torch.tensor(0)), 0
    for tokens, layer in product(SENTENCES, range(2)):
        scores = path_scores(table, tokens, layer)
        best, total = max(scores, key=scores.get), torch.stack(list(scores.values())).logsumexp(0)
        assert tuple(labels[tokens, layer]) == best
        with_first = torch.stack([score for path, score in scores.items() if path[0] == best[0]]).logsumexp(0)
        assert log_probabilities[tokens[0], layer] == pytest.approx((with_first - total).item(), abs=1e-4)
        expected_loss += total - scores[best]

    loss = head.loss(states, LENGTHS, labels, np.zeros(8, np.int64), np.ones(8, np.float32))
    torch.testing.assert_close(loss, expected_loss, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(torch.autograd.grad(loss, states), torch.autograd.grad(expected_loss, states))


@pytest.mark.parametrize("seed", range(4))
def test_greedy_labels_are_well_formed(seed):
    head, states = head_and_states(seed, crf=False)
    labels, _ = head.decode(states, LENGTHS)
    for tokens, layer in product(SENTENCES, range(2)):
        assert tuple(labels[tokens, layer]) in well_formed(len(tokens))


@pytest.mark.parametrize(
    ("scheme", "mentions"),
    [(LabelScheme(1, 2), [(1, 3, 0), (4, 4, 1)]), (LabelScheme(2, 1), [(0, 0, 0), (0, 2, 1), (3, 4, 0)])],
)
def test_spans_survive_labelling(scheme, mentions):
    labels = np.zeros((5, scheme.n_layers), np.int64)
    for first, last, entity_type in mentions:
        layer, own = scheme.labels_of(entity_type, last + 1 - first)
        labels[first : last + 1, layer] = own
    spans = scheme.spans_of(labels, -np.ones(labels.shape, np.float32))
    assert list(zip(spans.first, spans.last, spans.types, strict=True)) == mentions
    assert spans.log_probabilities.tolist() == [first - last - 1 for first, last, _ in mentions]


def test_a_head_rates_its_own_spans_as_it_decoded_them():
    head, states = head_and_states(1)
    spans = head.scheme.spans_of(*head.decode(states, LENGTHS))
    assert (spans.last > spans.first).any()
    assert head.span_log_probabilities(states, LENGTHS, [spans])[0] == pytest.approx(
        spans.log_probabilities, abs=1e-4
    )
