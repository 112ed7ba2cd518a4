"""One epoch's mini-batches, and their losses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jre_core.arrays import Ints, bounds_of, length_sorted_batches
from jre_core.lexicon import N_CLASSES
from jre_core.model.joint import JointModel
from jre_core.model.words import Words
from jre_core.training.examples import Examples
from jre_core.training.schedule import Schedule

_GATE_LOSS_WEIGHT = 0.3


def with_unknown_words(words: Words, rate: float, random: np.random.Generator) -> Words:
    """Hide some words' vectors, and twice as many words' vocabulary classes."""
    known, classified = random.random((2, len(words.lexicon_ids))) >= [[rate], [2 * rate]]
    flags = words.flags.copy()
    flags[~classified, :N_CLASSES] = 0
    return replace(
        words, lexicon_ids=words.lexicon_ids * known, vectors=words.vectors * known[:, None], flags=flags
    )


class Batches:
    def __init__(self, model: JointModel, examples: Examples, schedule: Schedule) -> None:
        self._model, self._examples, self._schedule = model, examples, schedule
        self._random = np.random.default_rng(schedule.seed)
        self._words = model.words(examples.tokens.types)
        self._arcs = model.label_ids(examples.parses) if examples.parses else None
        self._tags = model.tag_ids(examples.parses)
        self._type_ids = examples.tokens.type_ids

    def draw_epoch(self, epoch: int) -> Iterator[Ints]:
        """An epoch depends on its number alone, so a resumed run repeats an unbroken one."""
        self._random = np.random.default_rng([self._schedule.seed, epoch])
        torch.manual_seed(int(self._random.integers(2**31)))
        self._type_ids = self._with_names_swapped()
        shares, lengths = self._examples.shares, self._examples.tokens.lengths
        drawn = self._random.permutation(np.flatnonzero(self._random.random(len(shares)) < shares))
        groups = list(length_sorted_batches(lengths[drawn], self._schedule.batch_tokens))
        for index in self._random.permutation(len(groups)):
            yield drawn[groups[index]]

    def _with_names_swapped(self) -> Ints:
        """Exchange one-word mentions of a type, among the names that occur in some relation."""
        examples = self._examples
        type_ids = examples.tokens.type_ids.copy()
        related = examples.pairs.take(np.flatnonzero(examples.classes))
        in_relation = np.concatenate([related.subjects.first, related.objects.first])
        spans = examples.spans
        for entity_type in np.unique(spans.types):
            words = spans.first[(spans.types == entity_type) & (spans.first == spans.last)]
            names = np.unique(type_ids[np.intersect1d(words, in_relation)])
            chosen = words[np.isin(type_ids[words], names)]
            chosen = chosen[self._random.random(len(chosen)) < self._schedule.name_swap_rate]
            type_ids[chosen] = self._random.choice(names, len(chosen))
        return type_ids

    def losses(self, group: Ints) -> Iterator[Tensor]:
        """One loss for both heads, or one for each in turn. The caller updates between them."""
        index, _ = self._examples.pairs.within(self._examples.tokens.bounds, group)
        states = self._encode(group)
        loss = self._entity_loss(group, states[0])
        if len(index) and self._schedule.alternate:
            yield loss
            group = group[np.isin(group, self._examples.pairs.sentences[index])]
            yield self._relation_loss(group, self._encode(group)[1])
        else:
            yield loss + self._relation_loss(group, states[1]) if len(index) else loss

    def _lengths(self, group: Ints) -> Ints:
        bounds = self._examples.tokens.bounds
        return bounds[group + 1] - bounds[group]

    def _encode(self, group: Ints) -> tuple[Tensor, Tensor]:
        where = self._examples.tokens.token_index(group)
        used, type_ids = np.unique(self._type_ids[where], return_inverse=True)
        words = with_unknown_words(self._words.take(used), self._schedule.unknown_word_rate, self._random)
        tags = None if self._tags is None else self._tags[where]
        return self._model.encode(self._model.encoder.embed(words), type_ids, self._lengths(group), tags)

    def _entity_loss(self, group: Ints, states: Tensor) -> Tensor:
        examples, lengths = self._examples, self._lengths(group)
        styles = np.repeat(examples.styles[group], lengths)
        weights = np.repeat(examples.entity_weights[group], lengths)
        labels = examples.labels[examples.tokens.token_index(group)]
        return (
            self._model.entities.loss(states, lengths, labels, styles, weights) / self._schedule.batch_tokens
        )

    def _relation_loss(self, group: Ints, states: Tensor) -> Tensor:
        examples, head = self._examples, self._model.relations
        assert examples.parses is not None and self._arcs is not None
        where, bounds = examples.tokens.token_index(group), bounds_of(self._lengths(group))
        index, pairs = examples.pairs.within(examples.tokens.bounds, group)
        classes, weights = (
            torch.as_tensor(a[index], device=states.device) for a in (examples.classes, examples.pair_weights)
        )
        surface = head.surface(states, bounds, pairs)
        scores = head(states, bounds, pairs, surface, examples.parses.heads[where], self._arcs[where])
        losses = functional.cross_entropy(scores, classes, reduction="none")
        if (gate := head.gate(surface)).requires_grad:
            related = (classes > 0).float()
            losses += _GATE_LOSS_WEIGHT * functional.binary_cross_entropy_with_logits(
                gate, related, reduction="none"
            )
        return self._schedule.relation_loss_weight * (losses @ weights) / self._schedule.batch_tokens
