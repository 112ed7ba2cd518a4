"""Scores of the sentence splitter on GENIA, and of the tagger and parser on CRAFT."""

import re
from itertools import groupby
from pathlib import Path

import conllu
import numpy as np
import torch
from smart_open import open as open_file

from jre_core.arrays import bounds_of
from jre_core.syntax.parsers import load_parser
from jre_core.text.passage import Passage
from jre_core.text.sentences import Sentences, sentence_spans
from jre_core.text.tokens import Tokens
from jre_core.training.scoring import Score

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


def read_treebank(path: Path) -> list[conllu.TokenList]:
    with open_file(path, encoding="utf-8") as lines:
        return list(conllu.parse_incr(lines))


def _detokenised(sentence: conllu.TokenList) -> str:
    text = " ".join(_ESCAPES.get(token["form"], token["form"]) for token in sentence)
    text = re.sub(r"(?<=[(\[]) |(?<=``) | (?=[.,;:?!)\]%]|'s\b|'')", "", text)
    return re.sub("``|''", '"', text)


def score_sentences(data: Path, split: str) -> Score:
    """GENIA has only tokens, so each abstract is rebuilt, with no hint of where its title ends."""
    folder = data / "treebanks" / "genia"
    pmids = (folder / f"{split}_per_sentence.pmids").read_text().split()
    sentences = map(_detokenised, read_treebank(folder / f"{split}.conllu.gz"))
    compared: list[tuple[set[tuple[int, int]], set[tuple[int, int]]]] = []
    for _, group in groupby(zip(pmids, sentences, strict=True), key=lambda pair: pair[0]):
        gold = Passage.of_sections([sentence for _, sentence in group])
        starts = [0, *(end + 1 for end in gold.section_ends)]
        compared.append(
            (set(sentence_spans(Passage(gold.text))), set(zip(starts, gold.section_ends, strict=False)))
        )
    return Score.of(compared)


def score_syntax(data: Path, split: str) -> dict[str, float]:
    """With gold tokens and predicted tags, punctuation included."""
    treebank = read_treebank(data / "treebanks" / "craft" / f"craft-{split}.conllu.gz")
    gold = {
        key: np.array([t[key] for s in treebank for t in s]) for key in ("form", "xpos", "head", "deprel")
    }
    types, type_ids = np.unique(gold["form"], return_inverse=True)
    nowhere = np.zeros(len(treebank), np.int64)
    bounds = bounds_of([len(sentence) for sentence in treebank])
    tokens = Tokens(
        Sentences([""], nowhere, nowhere, nowhere),
        types.tolist(),
        type_ids,
        0 * type_ids,
        0 * type_ids,
        bounds,
    )
    parses = load_parser(None, torch.device("cpu")).parse(tokens)
    attached = parses.heads + 1 == gold["head"]
    right = {
        "XPOS": np.array(parses.tag_names)[parses.tags] == gold["xpos"],
        "UAS": attached,
        "LAS": attached & (np.array(parses.label_names)[parses.labels] == gold["deprel"]),
    }
    return {name: 100 * float(matches.mean()) for name, matches in right.items()}
