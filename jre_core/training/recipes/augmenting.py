"""More training sentences, made by exchanging mentions."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Entity


def with_mentions_exchanged(texts: Sequence[Annotated], *, n_copies: int, rate: float) -> Iterator[Annotated]:
    """Copies of single sentences, in which related mentions give way to others of their type."""
    chance = random.Random(0)
    names = defaultdict(set)
    for text in texts:
        for entity in _exchangeable(text):
            names[entity.type].add(text.text_of(entity))
    pools = {entity_type: sorted(found) for entity_type, found in names.items()}
    for text in list(texts) * n_copies:
        chosen = {e: chance.choice(pools[e.type]) for e in _exchangeable(text) if chance.random() < rate}
        if chosen:
            yield _rewritten(text, chosen)


def _exchangeable(text: Annotated) -> list[Entity]:
    related = {entity for pair in text.relations for entity in pair}
    return [e for e in text.entities if e in related and sum(map(e.overlaps, text.entities)) == 1]


def _rewritten(text: Annotated, names: dict[Entity, str]) -> Annotated:
    def moved(offset: int) -> int:
        return offset + sum(len(name) - (e.end - e.start) for e, name in names.items() if e.end <= offset)

    sentence = text.passage.text
    for entity in sorted(names, key=lambda e: -e.start):
        sentence = sentence[: entity.start] + names[entity] + sentence[entity.end :]
    new = {entity: Entity(moved(entity.start), moved(entity.end), entity.type) for entity in text.entities}
    rewritten = replace(text, passage=Passage(sentence), entities=tuple(new.values()))
    return rewritten.with_links(((new[a], new[b]), name) for (a, b), name in text.links())
