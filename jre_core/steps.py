"""The steps from tokens to relations, each one function over a batch.

The Beam DAG, the Python API and scoring all call these, in this order:
`screen`, `find_mentions`, `parse`, `classify`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import torch
from numpy.typing import NDArray

from jre_core.arrays import Floats, Ints
from jre_core.model.entities import Spans
from jre_core.model.inference import best_evidence, calibrated, read_sentences, weigh_pairs
from jre_core.model.joint import JointModel
from jre_core.model.pairs import Pairs
from jre_core.model.words import Words
from jre_core.polarity import polarity
from jre_core.results import Mention, Relation
from jre_core.syntax.parsers import Parser
from jre_core.syntax.trees import Parses, Tree, describe_path
from jre_core.text.tokens import Tokens

_SCORE_DIGITS = 3


@dataclass(frozen=True)
class Reading:
    """A screened batch, and what each model has found in it so far."""

    tokens: Tokens
    passed: list[Ints]
    mentions: Sequence[Spans] = ()
    candidates: Sequence[Pairs] = ()
    parses: Parses | None = None  # zero outside the sentences that hold candidates


@torch.inference_mode()
def screen_scores(models: Sequence[JointModel], tokens: Tokens) -> list[Floats]:
    """For each model, each sentence's probability of yielding a relation."""
    words: dict[tuple[str, bool], Words] = {}
    scores = []
    for model in models:
        if (key := (model.lexicon.digest, model.config.detects_denial)) not in words:
            words[key] = model.words(tokens.types)
        scores.append(model.screen(words[key], tokens.type_ids, tokens.bounds).sigmoid().cpu().numpy())
    return scores


def screen(models: Sequence[JointModel], tokens: Tokens, *, keep_all: bool = False) -> Reading:
    """Drop the sentences in which no model expects a relation."""
    if keep_all or not len(tokens.sentences):
        return Reading(tokens, [np.arange(len(tokens.sentences)) for _ in models])
    passed = [
        np.flatnonzero(scores >= model.config.min_screen_probability)
        for model, scores in zip(models, screen_scores(models, tokens), strict=True)
    ]
    kept = reduce(np.union1d, passed)
    return Reading(tokens.take(kept), [np.searchsorted(kept, index) for index in passed])


def find_mentions(
    models: Sequence[JointModel],
    get_parser: Callable[[], Parser],
    reading: Reading,
    min_score: float | None = None,
) -> Reading:
    """Label mentions, and keep the pairs that pass the gate and could still reach the threshold."""
    if any(model.reads_tags for model in models):
        reading = replace(reading, parses=get_parser().parse(reading.tokens))
    mentions, candidates = [], []
    for model, passed in zip(models, reading.passed, strict=True):
        spans, pairs, probabilities = read_sentences(model, reading.tokens, passed, reading.parses)
        mentions.append(spans)
        at_best = _scores(model, best_evidence(pairs))
        is_worth_a_parse = (probabilities >= model.config.min_pair_probability) & (
            at_best >= _threshold(model, min_score)
        )
        candidates.append(pairs.take(np.flatnonzero(is_worth_a_parse)))
    return replace(reading, mentions=mentions, candidates=candidates)


def parse(get_parser: Callable[[], Parser], reading: Reading) -> Reading:
    """Parse each sentence that holds a candidate, once for all models."""
    needed = reduce(np.union1d, [pairs.sentences for pairs in reading.candidates], np.empty(0, np.int64))
    if not len(needed) or reading.parses is not None:
        return reading
    parsed = get_parser().parse(reading.tokens.take(needed))
    return replace(
        reading, parses=parsed.spread(reading.tokens.token_index(needed), len(reading.tokens.type_ids))
    )


def classify(
    models: Sequence[JointModel], reading: Reading, min_score: float | None = None
) -> list[list[Relation]]:
    """The relations of each text, stated or denied, in order of position."""
    relations: list[list[Relation]] = [[] for _ in reading.tokens.sentences.texts]
    for model, pairs in zip(models, reading.candidates, strict=True):
        for text_index, relation in _relations(model, reading, pairs, _threshold(model, min_score)):
            relations[text_index].append(relation)
    for found in relations:
        found.sort(key=lambda r: (r.evidence_start, r.subject.start, r.object.start, r.predicate))
    return relations


def list_mentions(models: Sequence[JointModel], reading: Reading) -> list[list[Mention]]:
    """The mentions of each text, in order of position."""
    tokens = reading.tokens
    mentions: list[list[Mention]] = [[] for _ in tokens.sentences.texts]
    for model, spans in zip(models, reading.mentions, strict=True):
        sentences = np.searchsorted(tokens.bounds, spans.first, side="right") - 1
        for index, text_index in enumerate(tokens.sentences.text_index[sentences].tolist()):
            mentions[text_index].append(_mention(model, tokens, text_index, spans, index))
    for found in mentions:
        found.sort(key=lambda mention: mention.start)
    return mentions


def _threshold(model: JointModel, min_score: float | None) -> float:
    return model.config.min_score if min_score is None else min_score


def _scores(model: JointModel, evidence: Floats) -> NDArray[np.float64]:
    return calibrated(model.config.calibration, evidence).round(_SCORE_DIGITS)


def _relations(
    model: JointModel, reading: Reading, pairs: Pairs, min_score: float
) -> Iterator[tuple[int, Relation]]:
    tokens, parses = reading.tokens, reading.parses
    if not len(pairs):
        return
    assert parses is not None, "classify comes after parse"
    predicates, evidence = weigh_pairs(model, tokens, parses, pairs)
    scores = _scores(model, evidence)
    trees: dict[int, Tree] = {}
    for index in np.flatnonzero(scores >= min_score).tolist():
        sentence = int(pairs.sentences[index])
        origin = int(tokens.bounds[sentence])
        if sentence not in trees:
            trees[sentence] = parses.tree(origin, tokens.words(sentence))
        a, b = pairs.token_ranges(index, origin)
        stance = polarity(trees[sentence], a, b)
        text_index = int(tokens.sentences.text_index[sentence])
        start, end = int(tokens.sentences.starts[sentence]), int(tokens.sentences.ends[sentence])
        relation = Relation(
            predicate=model.config.task.predicates[predicates[index]].name,
            subject=_mention(model, tokens, text_index, pairs.subjects, index),
            object=_mention(model, tokens, text_index, pairs.objects, index),
            score=float(scores[index]),
            hedged=stance.hedged,
            negated=stance.denied and model.config.detects_denial,
            evidence=tokens.sentences.texts[text_index][start:end],
            evidence_start=start,
            path=describe_path(trees[sentence], a[-1], b[-1]),
            model=model.id,
        )
        yield text_index, relation


def _mention(model: JointModel, tokens: Tokens, text_index: int, spans: Spans, index: int) -> Mention:
    start, end = int(tokens.starts[spans.first[index]]), int(tokens.ends[spans.last[index]])
    return Mention(
        text=tokens.sentences.texts[text_index][start:end],
        type=model.config.task.entity_types[spans.types[index]],
        start=start,
        end=end,
        score=round(math.exp(spans.log_probabilities[index]), _SCORE_DIGITS),
        model=model.id,
    )
