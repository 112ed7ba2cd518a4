"""Rule-based tokenisation of a whole batch at once, into arrays."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from jre_core.arrays import Bools, Ints, bounds_of, concatenated_ranges
from jre_core.text.sentences import Sentences

MAX_SENTENCE_TOKENS = 200
_CUT_RANK = {";": 2, ",": 1}

_SPACE, _SYMBOL, _LETTER, _DIGIT = range(4)
_MARGIN = "    "  # lets the rules look past either end of a sentence

_PLAIN_PUNCTUATION = str.maketrans("‐‑‒–—−‘’′“”·", "------'''\"\".")
_NORMAL_CHARACTERS = {**_PLAIN_PUNCTUATION, **str.maketrans("123456789", "0" * 9)}


def plain(word: str) -> str:
    """The word with ASCII hyphens and quotes."""
    return word if word.isascii() else word.translate(_PLAIN_PUNCTUATION)


def normalise(word: str) -> str:
    """The form under which a word is looked up: plain, in lower case, with zeros for digits."""
    lower = word.lower()
    return lower if lower.isalpha() else lower.translate(_NORMAL_CHARACTERS)


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of sentences.

    Sentence i holds the tokens `bounds[i]:bounds[i + 1]`. Token t reads `types[type_ids[t]]`, and
    `starts[t]:ends[t]` is its span in the sentence's text.
    """

    sentences: Sentences
    types: list[str]
    type_ids: Ints
    starts: Ints
    ends: Ints
    bounds: Ints

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    def token_index(self, sentences: Ints) -> Ints:
        """The tokens of these sentences, in order."""
        starts = self.bounds[sentences]
        return concatenated_ranges(starts, self.bounds[sentences + 1] - starts)

    def words(self, sentence: int) -> list[str]:
        ids = self.type_ids[self.bounds[sentence] : self.bounds[sentence + 1]]
        return [self.types[type_id] for type_id in ids.tolist()]

    def take(self, index: Ints) -> "Tokens":
        """Only these sentences, with only the word types that they use."""
        lengths = self.bounds[index + 1] - self.bounds[index]
        kept = self.token_index(index)
        used, type_ids = np.unique(self.type_ids[kept], return_inverse=True)
        return Tokens(
            self.sentences.take(index),
            [self.types[type_id] for type_id in used.tolist()],
            type_ids,
            self.starts[kept],
            self.ends[kept],
            bounds_of(lengths),
        )


def tokenize(sentences: Sentences) -> Tokens:
    """Split at spaces and punctuation, keeping decimals and short abbreviations whole."""
    joined = _MARGIN + _MARGIN.join(sentences.strings()) + _MARGIN
    origins = bounds_of(sentences.ends - sentences.starts + len(_MARGIN)) + len(_MARGIN)
    codes = np.frombuffer(joined.encode("utf-32-le"), dtype=np.uint32)
    wide = np.flatnonzero(codes > 127)
    kinds = _character_kinds(codes, wide)

    joins_previous = _joins_previous(codes, kinds, origins)
    visible = kinds != _SPACE
    starts = np.flatnonzero(visible & ~joins_previous)
    ends = np.flatnonzero(visible[:-1] & ~joins_previous[1:]) + 1

    types, type_ids = _word_types(joined, codes, wide, starts, ends)
    bounds = np.searchsorted(starts, origins)
    shift = np.repeat(sentences.starts - origins[:-1], np.diff(bounds))
    tokens = Tokens(sentences, types, type_ids, starts + shift, ends + shift, bounds)
    if not tokens.lengths.all():  # sentences of invisible characters alone
        tokens = tokens.take(np.flatnonzero(tokens.lengths))
    return _cut_long_sentences(tokens)


@cache
def _kind(code: int) -> int:
    char = chr(code)
    category = unicodedata.category(char)
    if char.isspace() or category == "Cc" or char in "\u200b\ufeff":
        return _SPACE
    if category == "Nd":
        return _DIGIT
    return _LETTER if char.isalnum() or category[0] == "M" or category == "Cf" else _SYMBOL


def _character_kinds(codes: NDArray[np.uint32], wide: Ints) -> NDArray[np.uint8]:
    table = np.array([_kind(code) for code in range(128)], dtype=np.uint8)
    kinds = table.take(codes, mode="clip")
    distinct, inverse = np.unique(codes[wide], return_inverse=True)
    kinds[wide] = np.array([_kind(code) for code in distinct.tolist()], dtype=np.uint8)[inverse]
    return kinds


def _joins_previous(codes: NDArray[np.uint32], kinds: NDArray[np.uint8], origins: Ints) -> Bools:
    """For each character, whether it continues the token of the one before."""
    in_word = kinds >= _LETTER
    joins = np.zeros(len(codes), dtype=bool)
    joins[1:] = in_word[1:] & in_word[:-1]

    marks = np.flatnonzero(kinds == _SYMBOL)
    mark = codes[marks]
    is_stop = mark == ord(".")
    between_digits = (kinds[marks - 1] == _DIGIT) & (kinds[marks + 1] == _DIGIT)
    decimal = marks[(is_stop | (mark == ord(","))) & between_digits]
    joins[decimal] = joins[decimal + 1] = True

    # Inside a sentence, a stop after at most three letters closes an abbreviation.
    stops = marks[is_stop & (kinds[marks - 1] == _LETTER)]
    stops = stops[~(in_word[stops - 2] & in_word[stops - 3] & in_word[stops - 4])]
    stops = stops[~np.isin(stops + 1 + len(_MARGIN), origins)]
    joins[stops] = True
    joins[stops[(kinds[stops + 1] == _LETTER) & ~in_word[stops + 2]] + 1] = True  # "i.v."

    quotes = marks[((mark == ord("'")) | (mark == ord("’"))) & in_word[marks - 1]]
    joins[quotes[(codes[quotes + 1] == ord("s")) & ~in_word[quotes + 2]] + 1] = True  # "'s"
    return joins


def _word_types(
    joined: str, codes: NDArray[np.uint32], wide: Ints, starts: Ints, ends: Ints
) -> tuple[list[str], Ints]:
    """The distinct words and each token's index among them, with no Python string per token."""
    if not len(starts):
        return [], starts
    edges = np.stack([starts, ends], axis=1).ravel()
    extra_bytes = 1 + (codes[wide] > 0x7FF).astype(np.int64) + (codes[wide] > 0xFFFF)
    edges += bounds_of(extra_bytes)[np.searchsorted(wide, edges)]
    words_and_gaps = pa.LargeStringArray.from_buffers(
        len(edges) - 1, pa.py_buffer(edges), pa.py_buffer(joined.encode())
    )
    encoded = words_and_gaps.take(np.arange(0, len(edges), 2)).dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.int64)


def _cut_long_sentences(tokens: Tokens) -> Tokens:
    """Cut sentences into pieces of at most `MAX_SENTENCE_TOKENS`, at a `;` or `,` if one is near.

    Parsing and pairing take quadratic time in a sentence's length.
    """
    cuts = []
    for sentence in np.flatnonzero(tokens.lengths > MAX_SENTENCE_TOKENS):
        start, end = tokens.bounds[sentence : sentence + 2]
        while end - start > MAX_SENTENCE_TOKENS:
            window = range(start + MAX_SENTENCE_TOKENS, start + MAX_SENTENCE_TOKENS // 2, -1)
            start = max(window, key=lambda t: _CUT_RANK.get(tokens.types[tokens.type_ids[t - 1]], 0))
            cuts.append(start)
    if not cuts:
        return tokens
    bounds = np.union1d(tokens.bounds, cuts)
    origin = np.searchsorted(tokens.bounds, bounds[:-1], side="right") - 1
    pieces = Sentences(
        tokens.sentences.texts,
        tokens.sentences.text_index[origin],
        tokens.starts[bounds[:-1]],
        tokens.ends[bounds[1:] - 1],
    )
    return replace(tokens, sentences=pieces, bounds=bounds)
