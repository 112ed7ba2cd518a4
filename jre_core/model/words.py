"""The fixed features of a batch's word types, shared by the screen and the encoder."""

from dataclasses import dataclass, fields

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jre_core.arrays import Floats, Ints
from jre_core.lexicon import N_CLASSES, Lexicon
from jre_core.text.tokens import normalise

MAX_CHARS = 20
N_FLAGS = N_CLASSES + 3

# The networks read every statement as affirmed, and `jre_core.polarity` decides what is denied.
# Otherwise a denied relation would look like no relation, and never reach `negated`.
_AFFIRMED = {
    "not": "also",
    "never": "also",
    "no": "some",
    "none": "some",
    "neither": "both",
    "nor": "and",
    "without": "with",
    "cannot": "can",
}


@dataclass(frozen=True)
class Words:
    """One row for each word type."""

    forms: NDArray[np.object_]
    lexicon_ids: Ints
    vectors: Floats
    flags: Floats  # vocabulary classes, then letter case
    chars: NDArray[np.uint8]  # UTF-8 between end marks; the middle of a long word is left out

    @classmethod
    def of(cls, types: list[str], lexicon: Lexicon, *, affirm: bool) -> "Words":
        forms = [word if word == "NO" else normalise(word) for word in types]
        forms = [(_AFFIRMED.get(form, form) if affirm else form).lower() for form in forms]
        ids = lexicon.look_up(forms)
        case = [(word.istitle(), word.isupper(), word.islower()) for word in types]
        marked = [f"\x02{form}\x03".encode() for form in forms]
        clipped = [word if len(word) <= MAX_CHARS else word[:8] + word[8 - MAX_CHARS :] for word in marked]
        return cls(
            np.array(forms, dtype=object),
            ids,
            lexicon.vectors(ids),
            np.hstack([lexicon.class_flags(ids), np.array(case, np.float32).reshape(-1, 3)]),
            np.array(clipped, dtype=f"S{MAX_CHARS}").view(np.uint8).reshape(-1, MAX_CHARS),
        )

    def take(self, index: Ints) -> "Words":
        return Words(*(getattr(self, field.name)[index] for field in fields(self)))

    def tensors(self, device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        ids, vectors, flags, chars = (
            torch.as_tensor(array, device=device)
            for array in (self.lexicon_ids, self.vectors, self.flags, self.chars)
        )
        return ids, vectors, flags, chars.long()
