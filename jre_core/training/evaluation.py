"""A model's scores on a corpus, from raw text through the code that mines, with its errors."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

from jre_core.extractor import Extractor
from jre_core.text.sentences import sentence_spans
from jre_core.training.annotations import Annotated, Entity
from jre_core.training.scoring import Argument, Fact, Facts, Score, as_entity

T = TypeVar("T")

ALL = "all"
ENTITY_ERRORS = ("FP: wrong boundaries", "FP: wrong type", "FN: wrong boundaries", "FN: wrong type")
RELATION_ERRORS = (
    "FP: an entity is wrong",
    "FP: entities right, relation wrong",
    "FN: an entity is missed",
    "FN: entities found, relation missed",
)


@dataclass(frozen=True)
class Mistake:
    document: str
    what: str
    context: str


@dataclass(frozen=True)
class Evaluation:
    entities: dict[str, Score]
    relations: dict[str, Score]
    overlap: Score | None
    entity_errors: dict[str, list[Mistake]]
    relation_errors: dict[str, list[Mistake]]

    def as_json(self, n_examples: int = 0) -> dict[str, object]:
        def errors(by_kind: dict[str, list[Mistake]]) -> dict[str, object]:
            return {
                kind: {"count": len(found), "examples": [vars(mistake) for mistake in found[:n_examples]]}
                for kind, found in by_kind.items()
            }

        return {
            "entities": {name: score.as_json() for name, score in self.entities.items()},
            "relations": {name: score.as_json() for name, score in self.relations.items()},
            "overlap": self.overlap and self.overlap.as_json(),
            "entity_errors": errors(self.entity_errors),
            "relation_errors": errors(self.relation_errors),
        }


class _Comparison:
    """One text's predictions beside its labels."""

    def __init__(self, text: Annotated, facts: Facts, entities: set[Entity], predicted: set[Fact]) -> None:
        self.text, self.facts, self.entities, self.predicted = text, facts, entities, predicted
        self.gold_entities = set(text.entities)
        self._sentences = list(sentence_spans(text.passage)) or [(0, 0)]

    def _sentence(self, entity: Entity) -> int:
        return max(0, bisect_right(self._sentences, entity.start, key=lambda span: span[0]) - 1)

    def groups(self, fact: Fact) -> Iterator[str]:
        subjects, objects = map(self.facts.mentions_of, (fact.subject, fact.object))
        yield ALL
        yield fact.predicate
        if not isinstance(fact.subject, str):
            yield f"{fact.predicate}: {subjects[0].type} → {objects[0].type}"
        together = any(self._sentence(a) == self._sentence(b) for a, b in product(subjects, objects))
        is_across = fact in self.facts.gold and not together
        yield "across sentences" if is_across else "within a sentence"

    def entity_errors(self) -> Iterator[tuple[str, Mistake]]:
        sides = (self.entities, self.gold_entities), (self.gold_entities, self.entities)
        for side, (own, other) in enumerate(sides if self.text.entities_labelled else ()):
            spans = {(entity.start, entity.end) for entity in other if not entity.discontinuous}
            for entity in sorted(own - other, key=lambda e: (e.start, e.end, e.type)):
                is_type = (entity.start, entity.end) in spans and not entity.discontinuous
                yield (
                    ENTITY_ERRORS[2 * side + is_type],
                    self._mistake(f"{self.text.text_of(entity)} ({entity.type})", [entity]),
                )

    def relation_errors(self) -> Iterator[tuple[str, Mistake]]:
        sides = (
            (self.predicted - self.facts.gold, self.gold_entities),
            (self.facts.gold - self.predicted, self.entities),
        )
        for side, (wrong, known) in enumerate(sides):
            for what, fact in sorted(
                ((self._describe(fact), fact) for fact in wrong), key=lambda pair: pair[0]
            ):
                mentions = [self.facts.mentions_of(argument) for argument in (fact.subject, fact.object)]
                has_entities = not any(known.isdisjoint(group) for group in mentions)
                yield (
                    RELATION_ERRORS[2 * side + has_entities],
                    self._mistake(what, [g[0] for g in mentions if g]),
                )

    def _describe(self, fact: Fact) -> str:
        def name(argument: Argument) -> str:
            mentions = self.facts.mentions_of(argument)
            return self.text.text_of(mentions[0]) if mentions else str(argument)

        return f"{name(fact.subject)} --{fact.predicate}--> {name(fact.object)}"

    def _mistake(self, what: str, entities: list[Entity]) -> Mistake:
        spans = [self._sentences[index] for index in sorted(set(map(self._sentence, entities)))]
        return Mistake(
            self.text.pmid, what, " … ".join(self.text.passage.text[start:end] for start, end in spans)
        )

    def overlap_credit(self) -> float:
        """Pair facts one to one, best first: the subject must match, and the object earns its overlap."""
        candidates = [
            (
                max(
                    map(_jaccard, product(self.facts.mentions_of(p.object), self.facts.mentions_of(g.object)))
                ),
                i,
                j,
            )
            for (i, p), (j, g) in product(
                *(enumerate(sorted(s, key=self._describe)) for s in (self.predicted, self.facts.gold))
            )
            if (p.predicate, p.subject) == (g.predicate, g.subject)
        ]
        credit, used_predicted, used_gold = 0.0, set(), set()
        for similarity, i, j in sorted(candidates, reverse=True):
            if i not in used_predicted and j not in used_gold:
                credit += similarity
                used_predicted.add(i)
                used_gold.add(j)
        return credit


def _jaccard(pair: tuple[Entity, Entity]) -> float:
    a, b = (entity.characters() for entity in pair)
    return len(a & b) / len(a | b) if pair[0].type == pair[1].type else 0.0


def evaluate(extractor: Extractor, texts: Sequence[Annotated]) -> Evaluation:
    """Every label counts, also one that the model can't represent."""
    comparisons = []
    for text, result in zip(texts, extractor.extract(text.passage for text in texts), strict=True):
        facts = Facts(text, extractor.models[0].config.task)
        comparisons.append(
            _Comparison(
                text, facts, set(map(as_entity, result.mentions)), facts.of_relations(result.relations)
            )
        )

    entities, relations = _Tally(), _Tally()
    for one in comparisons:
        if one.text.entities_labelled:
            entities.add(one.entities, one.gold_entities, lambda entity: (ALL, entity.type))
        relations.add(one.predicted, one.facts.gold, one.groups)
    by_group = relations.scores()
    overlap = None
    if all(text.concept_relations is None for text in texts):
        overlap = replace(by_group[ALL], n_right=sum(one.overlap_credit() for one in comparisons))
    return Evaluation(
        entities.scores(),
        by_group,
        overlap,
        _by_kind(ENTITY_ERRORS, (error for one in comparisons for error in one.entity_errors())),
        _by_kind(RELATION_ERRORS, (error for one in comparisons for error in one.relation_errors())),
    )


class _Tally:
    def __init__(self) -> None:
        self._counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0], {ALL: [0, 0, 0]})

    def add(self, predicted: set[T], gold: set[T], groups: Callable[[T], Iterable[str]]) -> None:
        for column, items in enumerate([predicted & gold, predicted, gold]):
            for group in (group for item in items for group in set(groups(item))):
                self._counts[group][column] += 1

    def scores(self) -> dict[str, Score]:
        order = sorted(
            self._counts, key=lambda name: (name != ALL, name.endswith(("sentence", "sentences")), name)
        )
        return {name: Score(*self._counts[name]) for name in order}


def _by_kind(kinds: Sequence[str], errors: Iterable[tuple[str, Mistake]]) -> dict[str, list[Mistake]]:
    by_kind: dict[str, list[Mistake]] = {kind: [] for kind in kinds}
    for kind, mistake in errors:
        by_kind[kind].append(mistake)
    return by_kind
