"""Builds the lexicon: skip-gram word vectors, with word classes beside them."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from jre_core.lexicon import Lexicon
from jre_core.text.passage import Passage
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import normalise, tokenize

_BATCH = 2000


def train_word_vectors(passages: Sequence[Passage], work: Path, *, workers: int) -> KeyedVectors:
    corpus = work / "sentences.txt"
    shuffled = random.Random(0).sample(passages, len(passages))
    with corpus.open("w", encoding="utf-8") as out:
        for start in range(0, len(shuffled), _BATCH):
            tokens = tokenize(split_sentences(shuffled[start : start + _BATCH]))
            words = np.array([normalise(word) for word in tokens.types], object)[tokens.type_ids]
            out.writelines(" ".join(part) + "\n" for part in np.split(words, tokens.bounds[1:-1]))
    model = Word2Vec(
        corpus_file=str(corpus),
        vector_size=96,
        sg=1,
        window=4,
        negative=6,
        sample=1e-4,
        alpha=0.04,
        min_count=6,
        epochs=6,
        workers=workers,
    )
    return model.wv


def build_lexicon(vectors: KeyedVectors, classes: dict[str, int]) -> Lexicon:
    """Centre the vectors and give all one length, so that frequency doesn't set their scale."""
    centred = vectors.get_normed_vectors()
    centred -= centred.mean(axis=0)
    centred *= 0.5 * np.sqrt(centred.shape[1]) / np.linalg.norm(centred, axis=1, keepdims=True)
    words = ["", *vectors.index_to_key, *sorted(classes.keys() - vectors.key_to_index.keys())]
    return Lexicon(
        words,
        Lexicon.quantise(np.concatenate([np.zeros_like(centred[:1]), centred])),
        np.array([classes.get(word, 0) for word in words], dtype=np.uint16),
    )
