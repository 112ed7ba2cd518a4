"""What counts as right: strict matching of mentions, and of relations as facts."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from jre_core.extractor import Extractor
from jre_core.model.config import Task
from jre_core.results import Mention, Relation
from jre_core.training.annotations import Annotated, Entity

Argument = frozenset[Entity] | str  # mentions that are equivalent, or a concept


class Fact(NamedTuple):
    """One thing to find, however many pairs of mentions state it."""

    predicate: str
    subject: Argument
    object: Argument


@dataclass(frozen=True)
class Score:
    n_right: float
    n_predicted: int
    n_gold: int

    @property
    def precision(self) -> float:
        return 100 * self.n_right / max(1, self.n_predicted)

    @property
    def recall(self) -> float:
        return 100 * self.n_right / max(1, self.n_gold)

    @property
    def f1(self) -> float:
        return 200 * self.n_right / max(1, self.n_predicted + self.n_gold)

    def __str__(self) -> str:
        return f"P {self.precision:.1f}  R {self.recall:.1f}  F1 {self.f1:.1f}  ({self.n_gold} gold)"

    def as_json(self) -> dict[str, float]:
        shares = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        counts = {"right": self.n_right, "predicted": self.n_predicted, "gold": self.n_gold}
        return {name: round(value, 2) for name, value in (shares | counts).items()}

    @classmethod
    def of(cls, predicted_and_gold: Iterable[tuple[Set[object], Set[object]]]) -> "Score":
        counts = [(len(p & g), len(p), len(g)) for p, g in predicted_and_gold]
        return cls(*(sum(column) for column in zip((0, 0, 0), *counts, strict=True)))


def as_entity(mention: Mention) -> Entity:
    return Entity(mention.start, mention.end, mention.type)


class Facts:
    """The facts of one text: the gold ones, and those that any pair of mentions amounts to."""

    def __init__(self, text: Annotated, task: Task) -> None:
        self._text = text
        self._unordered = {predicate.name for predicate in task.predicates if predicate.symmetric}
        self._concepts = {entity: entity.concepts for entity in text.entities}
        if text.concept_relations is None:
            self.gold = {fact for pair, name in text.links() for fact in self.of_pair(name, *pair)}
        else:
            self.gold = {self._fact(*relation) for relation in text.concept_relations}

    def _fact(self, predicate: str, subject: Argument, partner: Argument) -> Fact:
        if predicate in self._unordered or isinstance(subject, str):
            subject, partner = sorted([subject, partner], key=_position)
        return Fact(predicate, subject, partner)

    def _arguments(self, entity: Entity) -> Iterable[Argument]:
        if self._text.concept_relations is None:
            return [self._text.equivalents_of(entity)]
        # A mention takes the concepts of the gold mention with its span. With none, it is wrong.
        return self._concepts.get(entity) or [f'"{self._text.text_of(entity).lower()}"']

    def of_pair(self, predicate: str, subject: Entity, partner: Entity) -> set[Fact]:
        return {
            self._fact(predicate, a, b)
            for a, b in product(self._arguments(subject), self._arguments(partner))
        }

    def of_relations(self, relations: Iterable[Relation]) -> set[Fact]:
        return {
            f for r in relations for f in self.of_pair(r.predicate, as_entity(r.subject), as_entity(r.object))
        }

    def mentions_of(self, argument: Argument) -> list[Entity]:
        if isinstance(argument, str):
            return [entity for entity in self._text.entities if argument in entity.concepts]
        return sorted(argument, key=lambda entity: entity.start)


def _position(argument: Argument) -> tuple[int, int, str]:
    return (0, 0, argument) if isinstance(argument, str) else min((e.start, e.end, e.type) for e in argument)


def scores_by_threshold(
    extractor: Extractor, texts: Sequence[Annotated], thresholds: Iterable[float]
) -> dict[float, Score]:
    """Relation scores. The extractor's own `min_score` must be no higher than any threshold."""
    facts = [Facts(text, extractor.models[0].config.task) for text in texts]
    found = [result.relations for result in extractor.extract(text.passage for text in texts)]
    return {
        threshold: Score.of(
            (known.of_relations(r for r in relations if r.score >= threshold), known.gold)
            for known, relations in zip(facts, found, strict=True)
        )
        for threshold in thresholds
    }
