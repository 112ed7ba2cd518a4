"""A teacher's encoder: a pretrained transformer feeds the BiLSTM beside the usual word features."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from jre_core.arrays import Ints, bounds_of, padded_rows
from jre_core.model.config import Architecture
from jre_core.model.encoder import Encoder
from jre_core.model.words import Words

_MAX_PIECES_PER_WORD = 6


class TransformerEncoder(Encoder):
    def __init__(self, name: str, sizes: Architecture, *, vector_width: int, dropout: float) -> None:
        transformer = AutoModel.from_pretrained(name)
        super().__init__(sizes, vector_width=vector_width + transformer.config.hidden_size, dropout=dropout)
        self.pretrained = transformer
        self.pretrained.get_input_embeddings().requires_grad_(False)
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._pieces_of = cache(self._split)
        self._type_pieces: list[list[int]] = []

    def _split(self, word: str) -> list[int]:
        pieces = self._tokenizer.encode(word, add_special_tokens=False) or [self._tokenizer.unk_token_id]
        return list(pieces[:1] + pieces[1:][1 - _MAX_PIECES_PER_WORD :])

    def embed(self, words: Words) -> Tensor:
        self._type_pieces = [self._pieces_of(form) for form in words.forms]
        return super().embed(words)

    def forward(self, embedded: Tensor, type_ids: Ints, lengths: Ints, tags: Ints | None = None) -> Tensor:
        n_pieces = np.array([len(pieces) for pieces in self._type_pieces])[type_ids]
        pieces = np.array([piece for type_id in type_ids for piece in self._type_pieces[type_id]])
        word_bounds = bounds_of(n_pieces)
        sentence_bounds = word_bounds[bounds_of(lengths)]
        rows, present = padded_rows(sentence_bounds[:-1], np.diff(sentence_bounds))
        ids = np.pad(pieces[rows] * present, [(0, 0), (1, 1)])
        ids[:, 0] = self._tokenizer.cls_token_id
        ids[np.arange(len(ids)), present.sum(1) + 1] = self._tokenizer.sep_token_id

        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, device=embedded.device)

        positions = np.arange(ids.shape[1]).clip(max=self.pretrained.config.max_position_embeddings - 1)
        mask = np.arange(ids.shape[1]) < present.sum(1, keepdims=True) + 2
        in_bfloat16 = embedded.is_cuda or torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(embedded.device.type, torch.bfloat16, enabled=in_bfloat16):
            output = self.pretrained(
                tensor(ids), attention_mask=tensor(mask), position_ids=tensor(positions)[None]
            )
        by_piece = output.last_hidden_state[:, 1:-1][tensor(present)].float()
        by_word = torch.nn.functional.embedding_bag(
            tensor(np.arange(len(pieces))), by_piece, tensor(word_bounds[:-1])
        )
        by_word = torch.nn.functional.layer_norm(by_word, by_word.shape[1:]) / 2
        inputs = torch.cat([embedded.index_select(0, tensor(type_ids)), by_word], dim=1)
        return super().forward(inputs, np.arange(len(type_ids)), lengths, tags)
