"""Counts the annotations that a model can't represent. They are still scored against."""

from collections import Counter
from collections.abc import Sequence

from jre_core.model.config import Task
from jre_core.text.sentences import sentence_spans
from jre_core.training.annotations import Annotated, Entity
from jre_core.training.examples import Examples
from jre_core.training.scoring import Facts


def unrepresentable(texts: Sequence[Annotated], examples: Examples, task: Task) -> Counter[str]:
    """`texts` are as annotated, and `examples` were made from them in the same order."""
    tokens, counts = examples.tokens, Counter[str]()
    text_bounds = tokens.bounds[tokens.sentences.text_index.searchsorted(range(len(texts) + 1))]
    learned: list[set[tuple[Entity, Entity, str]]] = [set() for _ in texts]
    for pair, sentence, class_id in zip(
        examples.pair_entities, examples.pairs.sentences, examples.classes, strict=True
    ):
        if class_id:
            learned[tokens.sentences.text_index[sentence]].add((*pair, task.predicates[class_id - 1].name))

    for index, (text, labelled) in enumerate(zip(texts, examples.labelled, strict=True)):
        own = slice(text_bounds[index], text_bounds[index + 1])
        starts, ends = set(tokens.starts[own].tolist()), set(tokens.ends[own].tolist())
        exact = {entity for entity in labelled if entity.start in starts and entity.end in ends}
        for entity in set(text.entities) - exact:
            counts[f"entities that {_why_not(entity, labelled)}"] += 1

        facts, spans = Facts(text, task), list(sentence_spans(text.passage))
        reachable = {
            fact for a, b, name in learned[index] if {a, b} <= exact for fact in facts.of_pair(name, a, b)
        }
        for fact in facts.gold - reachable:
            sides = [facts.mentions_of(argument) for argument in (fact.subject, fact.object)]
            sentences = [
                {span for span in spans for e in side if span[0] <= e.start < span[1]} for side in sides
            ]
            if all(sides) and sentences[0].isdisjoint(sentences[1]):
                counts["relations across sentences"] += 1
            elif any(
                (a, b) in text.relations and text.relations[a, b] != fact.predicate
                for a in sides[0]
                for b in sides[1]
            ):
                counts["relations that are a pair's second label"] += 1
            else:
                counts["relations with an argument that can't be represented"] += 1
    return counts


def _why_not(entity: Entity, labelled: set[Entity]) -> str:
    if entity.discontinuous:
        return "are discontinuous"
    if entity in labelled:
        return "start or end inside a token"
    return "overlap another" if any(map(entity.overlaps, labelled)) else "cross a sentence boundary"
