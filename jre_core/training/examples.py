"""Annotated texts turned into the arrays that the trainer reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from jre_core.arrays import Floats, Ints
from jre_core.model.config import ModelConfig, Task
from jre_core.model.entities import LabelScheme, Spans
from jre_core.model.pairs import Pairs, candidate_pairs
from jre_core.polarity import polarity
from jre_core.syntax.parsers import Parser
from jre_core.syntax.trees import Parses
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import Tokens, tokenize
from jre_core.training.annotations import Annotated, Entity, Pair


@dataclass(frozen=True)
class Source:
    """Texts that are learned from in the same way."""

    texts: Sequence[Annotated]
    style: int = 0
    entity_weight: float = 1.0
    relation_weight: float = 1.0
    labels_arguments_only: bool = False  # other mentions are O, though their pairs are still learned
    share: float = 1.0  # of its sentences, drawn afresh in each epoch
    pairless_share: float = 1.0  # further scales the share of the sentences with no pair


@dataclass(frozen=True)
class Examples:
    tokens: Tokens
    labels: Ints  # [token, layer]
    spans: Spans
    styles: Ints  # for each sentence, like the next two
    entity_weights: Floats
    shares: Floats
    pairs: Pairs
    classes: Ints  # for each pair, like the next
    pair_weights: Floats
    parses: Parses | None
    pair_entities: Sequence[Pair] = ()
    labelled: Sequence[set[Entity]] = ()  # for each text, the entities that the labels can hold


def make_examples(sources: Sequence[Source], config: ModelConfig, parser: Parser | None) -> Examples:
    """With no parser, only entities are learned."""
    task = config.task
    scheme = LabelScheme.of(config.architecture, len(task.entity_types))
    texts = [text for source in sources for text in source.texts]
    tokens = tokenize(split_sentences([text.passage for text in texts]))
    text_index = tokens.sentences.text_index
    source_of = np.repeat(np.arange(len(sources)), [len(source.texts) for source in sources])[text_index]

    def per_sentence(field: str) -> Floats:
        return np.array([getattr(source, field) for source in sources], np.float32)[source_of]

    labels, entity_at = _labels(texts, tokens, task, scheme)
    labelled: list[set[Entity]] = [set() for _ in texts]
    for (first, _), entity in entity_at.items():
        labelled[text_index[np.searchsorted(tokens.bounds, first, side="right") - 1]].add(entity)
    spans = scheme.spans_of(labels, np.zeros(labels.shape, np.float32))
    pairs = candidate_pairs(spans, tokens.bounds, task.allowed_predicates())
    is_argument_only = per_sentence("labels_arguments_only") > 0
    if is_argument_only.any():
        arguments, _ = _labels([text.arguments_only() for text in texts], tokens, task, scheme)
        labels = np.where(np.repeat(is_argument_only, tokens.lengths)[:, None], arguments, labels)
    has_pair = np.isin(np.arange(len(source_of)), pairs.sentences)
    shares = per_sentence("share") * np.where(has_pair, 1, per_sentence("pairless_share"))

    class_ids = {predicate.name: index + 1 for index, predicate in enumerate(task.predicates)}
    classes = np.zeros(len(pairs), dtype=np.int64)
    weights = per_sentence("relation_weight")[pairs.sentences] * (parser is not None)
    allowed = np.pad(task.allowed_predicates()[pairs.cases()], [(0, 0), (1, 0)])
    pair_entities = []
    for index, sentence in enumerate(pairs.sentences):
        text = texts[text_index[sentence]]
        a, b = (entity_at[side.first[index], side.types[index]] for side in (pairs.subjects, pairs.objects))
        pair_entities.append((a, b))
        named = [class_ids.get(name, 0) for name in _predicates(text, a, b, task)]
        classes[index] = next((class_id for class_id in named if allowed[index, class_id]), 0)
        if not classes[index] and (a, b) in text.unjudged:
            weights[index] = 0

    parses = None
    if parser is not None:
        parsed = np.arange(len(shares)) if config.tags else np.unique(pairs.sentences[weights > 0])
        parses = parser.parse(tokens.take(parsed)).spread(tokens.token_index(parsed), len(labels))
        for index in np.flatnonzero((weights > 0) & (classes == 0) & config.detects_denial).tolist():
            weights[index] *= not _is_denied(tokens, parses, pairs, index)
    kept = np.flatnonzero(weights)
    styles, entity_weights = per_sentence("style").astype(np.int64), per_sentence("entity_weight")
    return Examples(
        tokens,
        labels,
        spans,
        styles,
        entity_weights,
        shares,
        pairs.take(kept),
        classes[kept],
        weights[kept],
        parses,
        [pair_entities[index] for index in kept],
        labelled,
    )


def _is_denied(tokens: Tokens, parses: Parses, pairs: Pairs, index: int) -> bool:
    """Corpora label a denied relation as none, but the network reads it as affirmed."""
    sentence = pairs.sentences[index]
    origin = tokens.bounds[sentence]
    tree = parses.tree(origin, tokens.words(sentence))
    return polarity(tree, *pairs.token_ranges(index, origin)).denied


def _predicates(text: Annotated, a: Entity, b: Entity, task: Task) -> list[str]:
    """A relation holds for every mention that is equivalent to one of its own."""
    pairs = list(product(text.equivalents_of(a), text.equivalents_of(b)))
    forwards = {text.relations[pair] for pair in pairs if pair in text.relations}
    backwards = {text.relations.get(pair[::-1]) for pair in pairs}
    return sorted(forwards) + [p.name for p in task.predicates if p.symmetric and p.name in backwards]


def _labels(
    texts: Sequence[Annotated], tokens: Tokens, task: Task, scheme: LabelScheme
) -> tuple[Ints, dict[tuple[int, int], Entity]]:
    """BILOU labels, and the entity of each type that starts at each token.

    Where a layer's entities overlap, the task's earlier type wins, then one in a relation, then the longer.
    """
    labels = np.zeros((len(tokens.type_ids), scheme.n_layers), dtype=np.int64)
    entity_at = {}
    sentence_of = np.repeat(np.arange(len(tokens.sentences)), tokens.lengths)
    text_bounds = tokens.bounds[np.searchsorted(tokens.sentences.text_index, np.arange(len(texts) + 1))]
    for text, origin, limit in zip(texts, text_bounds, text_bounds[1:], strict=False):
        related = {entity for pair in text.relations for entity in pair}
        for entity in sorted(
            text.entities,
            key=lambda e: (task.entity_types.index(e.type), e not in related, e.start - e.end),
        ):
            first = origin + int(np.searchsorted(tokens.ends[origin:limit], entity.start, side="right"))
            last = origin + int(np.searchsorted(tokens.starts[origin:limit], entity.end)) - 1
            if entity.discontinuous or last < first or sentence_of[first] != sentence_of[last]:
                continue
            entity_type = task.entity_types.index(entity.type)
            layer, own = scheme.labels_of(entity_type, last + 1 - first)
            if not labels[first : last + 1, layer].any():
                labels[first : last + 1, layer] = own
                entity_at[first, entity_type] = entity
    return labels, entity_at
