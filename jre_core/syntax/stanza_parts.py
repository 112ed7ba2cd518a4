"""The pieces that both training and mining hand to Stanza."""

import numpy as np
import torch
from stanza.models.common.packed_lstm import PackedLSTM
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
from stanza.models.common.vocab import UNK_ID, VOCAB_PREFIX_SIZE
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from jre_core.arrays import Ints
from jre_core.lexicon import Lexicon
from jre_core.recurrent import run_packed
from jre_core.text.tokens import plain

_ZEROS = str.maketrans("123456789", "0" * 9)


def shipped_spelling(word: str) -> str:
    """The shipped tagger and parser read digits as zeros, as the lexicon does."""
    return plain(word).translate(_ZEROS)[:30]


def pretrained_matrix(lexicon: Lexicon) -> Tensor:
    """The lexicon's vectors in Stanza's layout, so that they ship only once."""
    special = np.zeros(VOCAB_PREFIX_SIZE, np.int64)
    return torch.from_numpy(lexicon.vectors(np.r_[special, 1 : len(lexicon.quantised)]))


def pretrained_ids(lexicon: Lexicon, words: list[str]) -> Ints:
    """The words' rows in `pretrained_matrix`."""
    ids = lexicon.look_up(word.lower() for word in words)
    has_vector = (ids > 0) & (ids < len(lexicon.quantised))
    return np.where(has_vector, ids + VOCAB_PREFIX_SIZE - 1, UNK_ID)


def as_pretrain(lexicon: Lexicon) -> Pretrain:
    vocab = PretrainedWordVocab(lexicon.words[1 : len(lexicon.quantised)], lower=True)
    return Pretrain(vocab=vocab, emb=pretrained_matrix(lexicon))


class FusedLSTM(PackedLSTM):
    """Stanza's LSTM layer at twice the speed. It gives no final states; nothing here reads them."""

    def forward(
        self, packed: PackedSequence, lengths: list[int], hx: tuple[Tensor, Tensor]
    ) -> tuple[PackedSequence, tuple[Tensor, Tensor]]:
        return run_packed(self.lstm, packed, hx), hx
