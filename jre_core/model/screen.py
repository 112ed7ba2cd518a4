"""The screen: a bag-of-words network that says which sentences are worth reading."""

import torch
from torch import Tensor, nn

from jre_core.arrays import Ints
from jre_core.model.words import N_FLAGS, Words

_N_SUFFIX_BUCKETS = 4096
_SUFFIX_WIDTH = 16


class Screen(nn.Module):
    """It reads vectors and word endings, not a list of names, so that new drugs pass."""

    def __init__(self, *, vector_width: int, width: int) -> None:
        super().__init__()
        self.suffixes = nn.EmbeddingBag(_N_SUFFIX_BUCKETS, _SUFFIX_WIDTH, mode="sum")
        nn.init.zeros_(self.suffixes.weight)
        self.word = nn.Sequential(
            nn.Linear(vector_width + N_FLAGS + _SUFFIX_WIDTH + 1, width),
            nn.ReLU(),
            nn.Linear(width, width),
        )
        self.sentence = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, words: Words, type_ids: Ints, bounds: Ints) -> Tensor:
        """[sentence]: the log-odds that it yields a relation. Each word type is encoded once."""
        device = self.suffixes.weight.device
        ids, vectors, flags, chars = words.tensors(device)
        end_mark = (chars > 0).sum(1, keepdim=True) - 1
        backwards = chars.gather(1, (end_mark - torch.arange(1, 5, device=device)).clamp(min=0))
        suffixes = (backwards * 131 ** torch.arange(4, device=device)).cumsum(1)[:, 1:]
        spelling = self.suffixes(suffixes * 2654435761 // 65536 % _N_SUFFIX_BUCKETS)
        encoded = self.word(torch.cat([vectors, flags, spelling, (ids == 0)[:, None]], dim=1))
        index, offsets = (torch.as_tensor(a, device=device) for a in (type_ids, bounds[:-1]))
        pooled = nn.functional.embedding_bag(index, encoded, offsets, mode="max")
        return self.sentence.forward(pooled)[:, 0]
