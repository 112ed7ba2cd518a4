"""Annotated text, whatever corpus it came from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from jre_core.text.passage import Passage


@dataclass(frozen=True)
class Entity:
    """A discontinuous entity has several fragments between its `start` and `end`."""

    start: int
    end: int
    type: str
    concepts: frozenset[str] = field(default=frozenset(), compare=False)
    fragments: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of_fragments(cls, spans: Iterable[tuple[int, int]], entity_type: str) -> "Entity":
        ordered = tuple(sorted(spans))
        return cls(ordered[0][0], ordered[-1][1], entity_type, fragments=ordered if len(ordered) > 1 else ())

    @property
    def discontinuous(self) -> bool:
        return len(self.fragments) > 1

    def characters(self) -> set[int]:
        return {at for start, end in self.fragments or [(self.start, self.end)] for at in range(start, end)}

    def overlaps(self, other: "Entity") -> bool:
        return self.start < other.end and other.start < self.end

    def clashes(self, other: "Entity") -> bool:
        """Whether the two are rival readings of one mention."""
        return self.type == other.type and self.overlaps(other)


Pair = tuple[Entity, Entity]


@dataclass(frozen=True)
class Annotated:
    """Pairs that are in neither `relations` nor `unjudged` have no relation."""

    pmid: str
    passage: Passage
    entities: tuple[Entity, ...] = ()
    relations: dict[Pair, str] = field(default_factory=dict)
    unjudged: frozenset[Pair] = frozenset()
    equivalents: tuple[frozenset[Entity], ...] = ()
    second_labels: tuple[tuple[Pair, str], ...] = ()  # of pairs that are in `relations` under another
    concept_relations: tuple[tuple[str, str, str], ...] | None = None  # if those are what is labelled
    entities_labelled: bool = True

    def links(self) -> list[tuple[Pair, str]]:
        return [*self.relations.items(), *self.second_labels]

    def with_links(self, links: Iterable[tuple[Pair, str]]) -> "Annotated":
        relations: dict[Pair, str] = {}
        second = [link for link in dict.fromkeys(links) if relations.setdefault(*link) != link[1]]
        return replace(self, relations=relations, second_labels=tuple(second))

    def text_of(self, entity: Entity) -> str:
        return self.passage.text[entity.start : entity.end]

    def equivalents_of(self, entity: Entity) -> frozenset[Entity]:
        return next((group for group in self.equivalents if entity in group), frozenset([entity]))

    def arguments_only(self) -> "Annotated":
        """Without the entities that are in no relation, judged or not."""
        return self.without(set(self.entities).difference(*self.relations, *self.unjudged))

    def without(self, dropped: set[Entity]) -> "Annotated":
        kept = replace(self, entities=tuple(entity for entity in self.entities if entity not in dropped))
        return kept.with_links(link for link in self.links() if dropped.isdisjoint(link[0]))


@dataclass(frozen=True)
class Corpus:
    texts: list[Annotated]
    ignored: Counter[str] = field(
        default_factory=Counter
    )  # kinds of annotation that are no entity or relation
    symmetric: frozenset[str] = frozenset()  # the relations that the corpus declares so
