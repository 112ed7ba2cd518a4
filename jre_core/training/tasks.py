"""Learning a task from a corpus, and fitting a corpus to a model's task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from jre_core.errors import CorpusError
from jre_core.model.config import Predicate, Task
from jre_core.training.annotations import Annotated, Entity, Pair


def learn_task(texts: Sequence[Annotated], symmetric: Set[str] = frozenset()) -> Task:
    """Each predicate takes the argument types that it was seen with."""
    type_pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)
    mirrored: dict[str, list[bool]] = defaultdict(list)
    between_concepts = set()
    for text in texts:
        links = set(text.links())
        for (a, b), name in links:
            type_pairs[name].add((a.type, b.type))
            mirrored[name].append(((b, a), name) in links)
            if text.concept_relations is not None:
                between_concepts.add(name)
    if not type_pairs:
        raise CorpusError("the training corpus holds no relation between two of its mentions")
    if unknown := sorted(symmetric - type_pairs.keys()):
        raise CorpusError(
            f"the training corpus has no relation {unknown[0]}, only {', '.join(sorted(type_pairs))}"
        )

    predicates = []
    for name, pairs in sorted(type_pairs.items()):
        is_listed_both_ways = sum(mirrored[name]) > len(mirrored[name]) / 2
        # PubTator gives a pair of concepts in no set order, unless their types set one.
        is_unordered = name in between_concepts and any(pair[::-1] in pairs for pair in pairs)
        subjects, objects = (tuple(sorted(set(types))) for types in zip(*pairs, strict=True))
        is_symmetric = name in symmetric or is_listed_both_ways or is_unordered
        predicates.append(
            Predicate(name=name, subject_types=subjects, object_types=objects, symmetric=is_symmetric)
        )
    # Subjects come first, since the earlier type wins where one layer can't hold two entities.
    arguments = [t for p in predicates for t in p.subject_types] + [
        t for p in predicates for t in p.object_types
    ]
    others = sorted({entity.type for text in texts for entity in text.entities})
    return Task(entity_types=tuple(dict.fromkeys(arguments + others)), predicates=tuple(predicates))


def renamed(text: Annotated, types: Mapping[str, str], predicates: Mapping[str, str]) -> Annotated:
    """Only the entities and relations whose types are keys, under the values."""
    new = {
        entity: replace(entity, type=types[entity.type]) for entity in text.entities if entity.type in types
    }
    concept_relations = text.concept_relations and tuple(
        (predicates[name], a, b) for name, a, b in text.concept_relations if name in predicates
    )
    return replace(
        text,
        entities=tuple(dict.fromkeys(new.values())),
        equivalents=tuple(frozenset(new[e] for e in group if e in new) for group in text.equivalents),
        concept_relations=concept_relations,
    ).with_links(
        ((new[a], new[b]), predicates[name])
        for (a, b), name in text.links()
        if name in predicates and a in new and b in new
    )


def in_terms_of(
    task: Task, texts: Sequence[Annotated], aliases: Sequence[tuple[str, str]] = ()
) -> list[Annotated]:
    """The corpus under the model's names, which match in any letter case or through an alias.

    Nothing is dropped: a type that the model lacks stays, to be counted as missed.
    """

    def translation(found: set[str], known: Sequence[str]) -> dict[str, str]:
        by_case = {name.lower(): name for name in known}
        by_case |= {old.lower(): by_case[new.lower()] for old, new in aliases if new.lower() in by_case}
        return {name: name if name in known else by_case.get(name.lower(), name) for name in found}

    predicates = {predicate.name: predicate for predicate in task.predicates}
    found = {name for text in texts for _, name in text.links()}
    found |= {name for text in texts for name, _, _ in text.concept_relations or ()}
    relation_names = translation(found, list(predicates))
    type_names = translation({entity.type for text in texts for entity in text.entities}, task.entity_types)
    if relation_names and predicates.keys().isdisjoint(relation_names.values()):
        raise CorpusError(
            f"the corpus has {', '.join([*sorted(type_names), *sorted(relation_names)])}, and the model has "
            f"{', '.join([*task.entity_types, *predicates])}: match them with --rename OLD=NEW"
        )

    def turned(pair: Pair, name: str) -> tuple[Pair, str]:
        """Some corpora point from the effect to the drug."""
        fits = [
            name in predicates and predicates[name].allows(a.type, b.type, subject_first=True)
            for a, b in (pair, pair[::-1])
        ]
        return ((pair[1], pair[0]) if fits == [False, True] else pair), name

    translated = (renamed(text, type_names, relation_names) for text in texts)
    return [text.with_links(turned(*link) for link in text.links()) for text in translated]


def without_nested(text: Annotated) -> Annotated:
    """As in the paper: no discontinuous entity, and of two that overlap only one, with its relations.

    The one in a relation stays, and otherwise the longer.
    """
    related = {entity for pair in text.relations for entity in pair if not pair[0].overlaps(pair[1])}
    kept: list[Entity] = []
    for entity in sorted(text.entities, key=lambda e: (e not in related, e.start - e.end)):
        if not entity.discontinuous and not any(map(entity.overlaps, kept)):
            kept.append(entity)
    return text.without(set(text.entities) - set(kept))
