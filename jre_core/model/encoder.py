"""The character CNN and the BiLSTM that both heads share."""

import torch
from torch import Tensor, nn

from jre_core.arrays import Ints, bounds_of, padded_rows
from jre_core.model.config import Architecture
from jre_core.model.words import N_FLAGS, Words
from jre_core.recurrent import run_lstm


class Encoder(nn.Module):
    def __init__(self, sizes: Architecture, *, vector_width: int, n_tags: int = 0, dropout: float) -> None:
        super().__init__()
        self._sizes = sizes
        self.chars = nn.Embedding(256, sizes.char_width, padding_idx=0)
        if sizes.n_char_filters:
            window = 2 * sizes.char_window + 1
            self.char_filters = nn.Conv1d(sizes.char_width, sizes.n_char_filters, window, padding="same")
        self.frequent_words = nn.Embedding(sizes.n_frequent_words, sizes.frequent_word_width, padding_idx=0)
        nn.init.zeros_(self.frequent_words.weight)
        if sizes.tag_width:
            self.tags = nn.Embedding(n_tags + 1, sizes.tag_width, padding_idx=0)
            nn.init.normal_(self.tags.weight, std=0.3)
        self.word_width = (
            vector_width + N_FLAGS * sizes.word_flags + sizes.frequent_word_width + sizes.n_char_filters
        )
        self.width = 2 * sizes.lstm_width
        self.layers = nn.ModuleList(
            nn.LSTM(
                self.width if layer else self.word_width + sizes.tag_width,
                sizes.lstm_width,
                bidirectional=True,
            )
            for layer in range(sizes.n_layers)
        )
        self.dropout = nn.Dropout(dropout)

    def embed(self, words: Words) -> Tensor:
        """[word type, width]"""
        ids, vectors, flags, chars = words.tensors(self.chars.weight.device)
        parts = [vectors, flags] if self._sizes.word_flags else [vectors]
        parts.append(self.frequent_words(ids * (ids < self.frequent_words.num_embeddings)))
        if self._sizes.n_char_filters:
            parts.append(self.char_filters(self.chars(chars).transpose(1, 2)).max(2).values.tanh())
        return torch.cat(parts, dim=1)

    def forward(self, embedded: Tensor, type_ids: Ints, lengths: Ints, tags: Ints | None = None) -> Tensor:
        """States as [token, width], for sentences of these lengths laid end to end."""
        rows, present = padded_rows(bounds_of(lengths)[:-1], lengths)
        grid, sizes = (torch.as_tensor(a, device=embedded.device) for a in (type_ids[rows].T, lengths))
        states = nn.functional.embedding(grid, embedded)
        if tags is not None:
            states = torch.cat(
                [states, self.tags(torch.as_tensor(tags[rows].T, device=states.device))], dim=2
            )
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, nn.LSTM)
            output = run_lstm(layer, self.dropout(states), sizes)
            states = states + output if depth else output
        sentence, step = present.nonzero()
        kept = torch.as_tensor(step * len(lengths) + sentence, device=embedded.device)
        return self.dropout.forward(states.flatten(0, 1).index_select(0, kept))
