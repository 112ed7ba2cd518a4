"""The relation head: a BiLSTM up and down the dependency path, stacked on the encoder."""

import numpy as np
import torch
from torch import Tensor, nn

from jre_core.arrays import Ints, bounds_of, concatenated_ranges, padded_rows
from jre_core.model.config import Architecture, Task
from jre_core.model.pairs import Pairs, path_branches
from jre_core.recurrent import run_directions

_GAPS = np.array([0, 1, 2, 3, 4, 6, 9, 14, 22, 35])
_GAP_WIDTH = 16


class RelationHead(nn.Module):
    """Class 0 is "no relation". A gate that needs no parse says which pairs are worth one."""

    forbidden: Tensor

    def __init__(
        self, sizes: Architecture, task: Task, *, state_width: int, n_labels: int, dropout: float
    ) -> None:
        super().__init__()
        self._sizes = sizes
        surface_width = 2 * state_width * sizes.mention_means
        if sizes.context_width:
            surface_width += 2 * sizes.context_width + _GAP_WIDTH
            self.context = nn.Linear(state_width, sizes.context_width)
            self.gaps = nn.Embedding(2 * (len(_GAPS) + 1), _GAP_WIDTH)
            self.gate_hidden = nn.Linear(surface_width, sizes.context_width)
            self.gate_output = nn.Linear(sizes.context_width, 1)

        self.dependencies = nn.Embedding(n_labels + 1, sizes.dependency_width, padding_idx=0)
        self.path = nn.LSTM(state_width + sizes.dependency_width, sizes.path_width, bidirectional=True)
        self.hidden = nn.Linear(surface_width + 4 * sizes.path_width, sizes.relation_hidden_width)
        self.output = nn.Linear(sizes.relation_hidden_width, 1 + len(task.predicates))
        self.dropout = nn.Dropout(dropout)
        forbidden = np.pad(~task.allowed_predicates(), [(0, 0), (0, 0), (0, 0), (1, 0)])
        self.register_buffer("forbidden", torch.from_numpy(forbidden), persistent=False)

    def surface(self, states: Tensor, bounds: Ints, pairs: Pairs) -> Tensor:
        """[pair, width]: each mention, what lies between them, their sentence and their distance."""
        a, b = pairs.subjects, pairs.objects
        parts = [states.new_zeros(len(pairs), 0)]
        if self._sizes.mention_means:
            parts += [_pool(states, mention.first, mention.last + 1, "mean") for mention in (a, b)]
        if self._sizes.context_width:
            left, right = np.minimum(a.last, b.last), np.maximum(a.first, b.first)
            context = self.context(states).relu()
            parts += [
                _pool(context, left + 1, np.maximum(left + 1, right), "max"),
                _pool(context, bounds[:-1], bounds[1:], "max").index_select(0, self._tensor(pairs.sentences)),
                self.gaps(self._tensor(np.searchsorted(_GAPS, right - left) * 2 + (a.first < b.first))),
            ]
        return torch.cat(parts, dim=1)

    def gate(self, surface: Tensor) -> Tensor:
        """[pair]: the log-odds of any relation. A model with no gate lets every pair through."""
        if not self._sizes.context_width:
            return surface.new_full((len(surface),), 20.0)
        return self.gate_output.forward(self.gate_hidden(surface).relu())[:, 0]

    def forward(
        self, states: Tensor, bounds: Ints, pairs: Pairs, surface: Tensor, heads: Ints, labels: Ints
    ) -> Tensor:
        """Scores as [pair, class]. `labels` gives each token's arc, 0 for an unknown one."""
        paths = self._read_branches(states, labels, *path_branches(pairs, heads, bounds))
        hidden = self.hidden(torch.cat([self.dropout(paths.view(len(pairs), -1)), surface], 1)).tanh()
        cases = tuple(map(self._tensor, pairs.cases()))
        return self.output.forward(self.dropout(hidden)).masked_fill(self.forbidden[cases], -1e4)

    def _read_branches(self, states: Tensor, labels: Ints, tokens: Ints, bounds: Ints) -> Tensor:
        """[branch, 2 * width]: the last state going up, and the last going down."""
        steps = torch.cat([states, self.dependencies(self._tensor(labels))], dim=1)
        lengths = np.diff(bounds)
        # Most branches are short, and would be mostly padding beside the longest.
        groups = [group for is_long in (0, 1) if len(group := np.flatnonzero((lengths > 4) == is_long))]
        last_states = []
        for group in groups:
            rows, _ = padded_rows(bounds[group], lengths[group])
            padded, sizes = (
                nn.functional.embedding(self._tensor(tokens[rows].T), steps),
                self._tensor(lengths[group]),
            )
            last = sizes - 1, self._tensor(np.arange(len(group)))
            last_states.append(
                torch.cat([way[last] for way in run_directions(self.path, padded, sizes)], dim=1)
            )
        return torch.cat(last_states)[self._tensor(np.argsort(np.concatenate(groups)))]

    def _tensor(self, index: Ints) -> Tensor:
        return torch.as_tensor(index, device=self.forbidden.device)


def _pool(rows: Tensor, starts: Ints, ends: Ints, mode: str) -> Tensor:
    index, offsets = concatenated_ranges(starts, ends - starts), bounds_of(ends - starts)[:-1]
    on_device = [torch.as_tensor(array, device=rows.device) for array in (index, offsets)]
    return nn.functional.embedding_bag(on_device[0], rows, on_device[1], mode=mode)
