"""The entity head: BILOU labels, each scored given the label before it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from jre_core.arrays import Bools, Floats, Ints
from jre_core.model.chains import Chains
from jre_core.model.config import Architecture

# Label 0 is O. The t-th entity type of a layer has the labels 1 + 4t + these.
BEGIN, INSIDE, LAST, UNIT = range(4)
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Spans:
    """Mentions in order of their start, as the indexes of their first and last tokens."""

    first: Ints
    last: Ints
    types: Ints
    log_probabilities: Floats

    def __len__(self) -> int:
        return len(self.first)

    def take(self, index: Ints) -> "Spans":
        return Spans(*(getattr(self, field.name)[index] for field in fields(self)))


@dataclass(frozen=True)
class LabelScheme:
    """Labels are [token, layer]. With a layer for each type, mentions of two types may overlap."""

    n_layers: int
    types_per_layer: int

    @classmethod
    def of(cls, sizes: Architecture, n_types: int) -> "LabelScheme":
        return cls(n_types, 1) if sizes.label_layer_per_type else cls(1, n_types)

    @property
    def n_labels(self) -> int:
        return 1 + 4 * self.types_per_layer

    def labels_of(self, entity_type: int, n_tokens: int) -> tuple[int, list[int]]:
        """The layer and the labels of one mention."""
        layer, rank = divmod(entity_type, self.types_per_layer)
        positions = [UNIT] if n_tokens == 1 else [BEGIN, *[INSIDE] * (n_tokens - 2), LAST]
        return layer, [1 + 4 * rank + position for position in positions]

    def spans_of(self, labels: Ints, log_probabilities: Floats) -> Spans:
        """Read well-formed labels. A span's log-probability is the sum of its tokens'."""
        by_layer = labels.T.ravel()
        first = np.flatnonzero(_has_position(by_layer, BEGIN, UNIT))
        last = np.flatnonzero(_has_position(by_layer, LAST, UNIT))
        totals = np.concatenate([[0.0], np.cumsum(log_probabilities.T, dtype=np.float64)])
        layer, start = np.divmod(first, max(1, len(labels)))
        types = layer * self.types_per_layer + (by_layer[first] - 1) // 4
        spans = Spans(
            start, start + last - first, types, (totals[last + 1] - totals[first]).astype(np.float32)
        )
        return spans.take(np.argsort(start, kind="stable"))


def _has_position(labels: Ints, *positions: int) -> Bools:
    return (labels > 0) & np.isin((labels - 1) % 4, positions)


class EntityHead(nn.Module):
    """Corpora differ on where spans end, so each convention is a style. Mining uses style 0."""

    def __init__(self, sizes: Architecture, *, state_width: int, n_types: int) -> None:
        super().__init__()
        self.scheme = LabelScheme.of(sizes, n_types)
        self._sizes = sizes
        n_layers, n_labels, width = self.scheme.n_layers, self.scheme.n_labels, sizes.entity_hidden_width
        self.from_state = nn.Linear(state_width, n_layers * width)
        self.labels = nn.Parameter(torch.randn(n_layers, n_labels, sizes.label_width) * 0.3)
        if sizes.label_width:
            self.from_label = nn.Linear(sizes.label_width, width, bias=False)
        if sizes.n_span_styles > 1:
            self.style_shift = nn.Linear(state_width, sizes.n_span_styles * n_layers * n_labels)
        self.outputs = nn.ModuleList(nn.Linear(width, n_labels) for _ in range(n_layers))

        label = np.arange(n_labels)
        self._leaves_open = _has_position(label, BEGIN, INSIDE)
        self._continues = _has_position(label, INSIDE, LAST)
        same_type = (label[:, None] - 1) // 4 == (label - 1) // 4
        self._allowed = np.where(self._leaves_open[:, None], self._continues & same_type, ~self._continues)

    def forward(self, states: Tensor, styles: Tensor) -> Tensor:
        """Scores as [token, layer, previous label, label]."""
        n_tokens, n_layers, n_labels = len(states), self.scheme.n_layers, self.scheme.n_labels
        from_state = self.from_state(states).view(n_tokens, n_layers, 1, -1)
        from_label = (
            self.from_label(self.labels)
            if self._sizes.label_width
            else states.new_zeros(n_layers, n_labels, 1)
        )
        scores = [
            output((from_state[:, layer] + from_label[layer]).tanh())
            for layer, output in enumerate(self.outputs)
        ]
        if self._sizes.n_span_styles == 1:
            return torch.stack(scores, dim=1)
        shifts = self.style_shift(states).view(n_tokens, -1, n_layers, 1, n_labels)
        return torch.stack(scores, dim=1) + shifts[torch.arange(n_tokens, device=states.device), styles]

    def _chains(self, scores: Tensor, lengths: Ints) -> Chains:
        masked = np.where(self._allowed, scores.detach().cpu().numpy(), np.float32(_IMPOSSIBLE))
        last_tokens = np.cumsum(lengths) - 1
        masked[last_tokens] += np.float32(_IMPOSSIBLE) * self._leaves_open
        return Chains(masked, lengths, whole_sentence=self._sizes.crf)

    def decode(self, states: Tensor, lengths: Ints, style: int = 0) -> tuple[Ints, Floats]:
        """Labels as [token, layer], and log-probabilities that add up to each span's."""
        chains = self._chains(self(states, torch.tensor(style, device=states.device)), lengths)
        labels = chains.likeliest() if self._sizes.crf else chains.greedy()
        alone = np.take_along_axis(chains.marginals().sum(2), labels[..., None], 2)[..., 0]
        probabilities = np.where(self._continues[labels], chains.given_previous(labels), alone)
        return labels, np.log(probabilities.clip(1e-9, 1))

    def span_log_probabilities(self, states: Tensor, lengths: Ints, groups: Sequence[Spans]) -> Floats:
        """[group, span]: how likely this head finds spans that another has proposed."""
        chains = self._chains(self(states, torch.tensor(0, device=states.device)), lengths)
        alone = chains.marginals().sum(2)

        @cache
        def probability(first: int, last: int, entity_type: int) -> float:
            layer, labels = self.scheme.labels_of(entity_type, last + 1 - first)
            steps = chains.transitions[np.arange(first + 1, last + 1), layer, labels[:-1], labels[1:]]
            return float(alone[first, layer, labels[0]] * steps.prod())

        found = [list(map(probability, s.first.tolist(), s.last.tolist(), s.types.tolist())) for s in groups]
        return np.log(np.array(found, dtype=np.float32).clip(1e-9, 1))

    def loss(self, states: Tensor, lengths: Ints, labels: Ints, styles: Ints, weights: Floats) -> Tensor:
        """The negative log-likelihood, with each token weighted.

        Its gradient is the expected minus the true transitions. Computing that directly spares
        autograd a loop over the tokens.
        """
        scores = self(states, torch.as_tensor(styles, device=states.device))
        chains = self._chains(scores, lengths)
        truth = chains.one_hot(labels)
        expected = chains.marginals() if self._sizes.crf else chains.transitions * truth.sum(3, keepdims=True)
        gradient = torch.as_tensor((expected - truth) * weights[:, None, None, None], device=states.device)
        value = -float(np.log(chains.given_previous(labels).clip(1e-9)).sum(1) @ weights)
        return value + ((scores - scores.detach()) * gradient).sum()
