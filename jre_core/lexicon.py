"""What is known of a word before any task is learned: its vector and its vocabulary classes."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from jre_core.arrays import Floats, Ints

ASSETS = Path(__file__).parent / "assets"
LEXICON_FILE = "lexicon.safetensors"
SHIPPED_LEXICON = ASSETS / "lexicon" / LEXICON_FILE
N_CLASSES = 16
_STEP = 1 / 64  # of the 8-bit grid that vectors are stored on


@dataclass(frozen=True)
class Lexicon:
    """Normalised words. Word i has the class bits `classes[i]`; the first words have vectors too.

    Word 0 stands for every unknown word, and its vector is zero.
    """

    words: list[str]
    quantised: NDArray[np.int8]
    classes: NDArray[np.uint16]

    @staticmethod
    def quantise(vectors: Floats) -> NDArray[np.int8]:
        return np.clip(np.rint(vectors / _STEP), -127, 127).astype(np.int8)

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def digest(self) -> str:
        content = "\n".join(self.words).encode() + self.quantised.tobytes() + self.classes.tobytes()
        return hashlib.sha256(content).hexdigest()[:16]

    @property
    def width(self) -> int:
        return int(self.quantised.shape[1])

    def look_up(self, normalised_words: Iterable[str]) -> Ints:
        find = self._index.get
        return np.array([find(word, 0) for word in normalised_words], dtype=np.int64)

    def vectors(self, ids: Ints | Sequence[int]) -> Floats:
        rows = np.where(np.asarray(ids) < len(self.quantised), ids, 0)
        return self.quantised[rows].astype(np.float32) * np.float32(_STEP)

    def class_flags(self, ids: Ints) -> Floats:
        return ((self.classes[ids, None] >> np.arange(N_CLASSES)) & 1).astype(np.float32)

    def save(self, path: Path) -> None:
        words = np.frombuffer("\n".join(self.words).encode(), dtype=np.uint8)
        save_file({"words": words, "vectors": self.quantised, "classes": self.classes}, path)


@cache
def load_lexicon(path: Path = SHIPPED_LEXICON) -> Lexicon:
    arrays = load_file(path)
    words = arrays["words"].tobytes().decode().split("\n")
    return Lexicon(words, arrays["vectors"], arrays["classes"])
