"""Running a model over a batch of any size, in length-sorted groups of bounded memory."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jre_core.arrays import Floats, Ints, bounds_of
from jre_core.devices import map_batches, padded_limit
from jre_core.model.config import Calibration
from jre_core.model.entities import Spans
from jre_core.model.joint import JointModel
from jre_core.model.pairs import Pairs, candidate_pairs
from jre_core.syntax.trees import Parses
from jre_core.text.tokens import Tokens

# Beyond these, a network's confidence is not more evidence.
_MAX_LOG_ODDS = 7.0
_MAX_DOUBT = 4.0
_MAX_PAIRS_AT_ONCE = 1024


@torch.inference_mode()
def read_sentences(
    model: JointModel, tokens: Tokens, sentences: Ints, parses: Parses | None = None, style: int = 0
) -> tuple[Spans, Pairs, Floats]:
    """The mentions in these sentences, all their pairs, and the gate's probability for each."""
    encode = _encoder(model, tokens, sentences, parses)
    lengths = tokens.lengths[sentences]
    allowed, scheme = model.config.task.allowed_predicates(), model.entities.scheme

    def read(group: Ints) -> tuple[Ints, Floats, Ints, Floats]:
        (entity_states, states), bounds = encode(group), bounds_of(lengths[group])
        best, scores = model.entities.decode(entity_states, lengths[group], style)
        pairs = candidate_pairs(scheme.spans_of(best, scores), bounds, allowed)
        gates = np.empty(len(pairs), dtype=np.float32)
        for part in _parts(pairs):
            surface = model.relations.surface(states, bounds, pairs.take(part))
            gates[part] = model.relations.gate(surface).sigmoid().cpu().numpy()
        return best, scores, sentences[group][pairs.sentences], gates

    labels = np.zeros((len(tokens.type_ids), scheme.n_layers), dtype=np.int64)
    log_probabilities = np.zeros(labels.shape, dtype=np.float32)
    pair_sentences, gates = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for group, (best, scores, where, gate) in map_batches(read, lengths, padded_limit(model.device)):
        index = tokens.token_index(sentences[group])
        labels[index], log_probabilities[index] = best, scores
        pair_sentences.append(where)
        gates.append(gate)
    spans = scheme.spans_of(labels, log_probabilities)
    in_order = np.argsort(np.concatenate(pair_sentences), kind="stable")
    return spans, candidate_pairs(spans, tokens.bounds, allowed), np.concatenate(gates)[in_order]


def weigh_pairs(model: JointModel, tokens: Tokens, parses: Parses, pairs: Pairs) -> tuple[Ints, Floats]:
    """Each pair's likeliest predicate, and the evidence for it as [pair, 6].

    The evidence is the predicate's log-odds and the two spans' log-probabilities: the model's own,
    then its checker's.
    """
    scores, _ = _score_pairs(model, tokens, parses, pairs, rate_spans=False)
    predicates = scores[:, 1:].argmax(1)
    evidence = best_evidence(pairs)
    evidence[:, 0] = _log_odds(scores, predicates)
    if model.checker is not None:
        scores, spans = _score_pairs(model.checker, tokens, parses, pairs, rate_spans=True)
        evidence[:, 3], evidence[:, 4:] = _log_odds(scores, predicates), spans.clip(-_MAX_DOUBT)
    return predicates, evidence


def best_evidence(pairs: Pairs) -> Floats:
    """What `weigh_pairs` would give if the parse and the checker raised no doubt."""
    evidence = np.zeros((len(pairs), 6), dtype=np.float32)
    evidence[:, [0, 3]] = _MAX_LOG_ODDS
    evidence[:, 1], evidence[:, 2] = pairs.subjects.log_probabilities, pairs.objects.log_probabilities
    return evidence


def calibrated(calibration: Calibration, evidence: Floats) -> NDArray[np.float64]:
    log_odds = evidence @ np.array(calibration.weights()) + calibration.bias
    return np.exp(-np.logaddexp(0, -log_odds))


def _log_odds(scores: Floats, predicates: Ints) -> Floats:
    """Of each pair's predicate against every other class."""
    is_chosen = np.arange(scores.shape[1]) == predicates[:, None] + 1
    others = np.logaddexp.reduce(np.where(is_chosen, -np.inf, scores), axis=1)
    return (scores[is_chosen] - others).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)


@torch.inference_mode()
def _score_pairs(
    model: JointModel, tokens: Tokens, parses: Parses, pairs: Pairs, *, rate_spans: bool
) -> tuple[Floats, Floats]:
    """Scores as [pair, class], and the spans' log-probabilities as [pair, 2] if asked for.

    The few sentences that get this far are encoded again, so that no step has to carry states.
    """
    sentences = np.unique(pairs.sentences)
    encode = _encoder(model, tokens, sentences, parses)
    lengths = tokens.lengths[sentences]
    labels = model.label_ids(parses)
    scores = np.empty((len(pairs), 1 + len(model.config.task.predicates)), dtype=np.float32)
    spans = np.zeros((len(pairs), 2), dtype=np.float32)

    def score(group: Ints) -> None:
        (entity_states, states), bounds = encode(group), bounds_of(lengths[group])
        where = tokens.token_index(sentences[group])
        index, local = pairs.within(tokens.bounds, sentences[group])
        for part in _parts(local):
            some = local.take(part)
            surface = model.relations.surface(states, bounds, some)
            output = model.relations(states, bounds, some, surface, parses.heads[where], labels[where])
            scores[index[part]] = output.cpu().numpy()
        if rate_spans:
            sides = local.subjects, local.objects
            spans[index] = model.entities.span_log_probabilities(entity_states, lengths[group], sides).T

    list(map_batches(score, lengths, padded_limit(model.device)))
    return scores, spans


def _encoder(
    model: JointModel, tokens: Tokens, sentences: Ints, parses: Parses | None
) -> Callable[[Ints], tuple[Tensor, Tensor]]:
    """Embeds the word types of these sentences once; the result encodes any group of them."""
    chosen = tokens.take(sentences)
    embedded = model.encoder.embed(model.words(chosen.types))
    lengths, tags = chosen.lengths, model.tag_ids(parses)

    def encode(group: Ints) -> tuple[Tensor, Tensor]:
        own_tags = None if tags is None else tags[tokens.token_index(sentences[group])]
        return model.encode(embedded, chosen.type_ids[chosen.token_index(group)], lengths[group], own_tags)

    return encode


def _parts(pairs: Pairs) -> Iterator[Ints]:
    for start in range(0, len(pairs), _MAX_PAIRS_AT_ONCE):
        yield np.arange(start, min(len(pairs), start + _MAX_PAIRS_AT_ONCE))
