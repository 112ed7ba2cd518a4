"""Labels from earlier models, for what no corpus labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from jre_core import steps
from jre_core.batching import batched_by_size
from jre_core.extractor import Extractor
from jre_core.model.inference import read_sentences
from jre_core.model.joint import JointModel
from jre_core.text.passage import Passage
from jre_core.text.sentences import sentence_spans, split_sentences
from jre_core.text.tokens import tokenize
from jre_core.training.annotations import Annotated, Entity
from jre_core.training.scoring import as_entity


def with_teacher_mentions(
    teacher: JointModel, texts: Sequence[Annotated], styles: Sequence[int] = (0,)
) -> list[Annotated]:
    """Add the teacher's mentions, style by style, wherever they overlap none that is there."""
    completed = []
    for batch in batched_by_size(texts, lambda text: len(text.passage.text)):
        tokens = tokenize(split_sentences([text.passage for text in batch]))
        entities = [list(text.entities) for text in batch]
        for style in styles:
            spans, _, _ = read_sentences(teacher, tokens, np.arange(len(tokens.sentences)), style=style)
            mentions = steps.list_mentions([teacher], steps.Reading(tokens, [], [spans]))
            for known, found in zip(entities, mentions, strict=True):
                known += [new for new in map(as_entity, found) if not any(map(new.overlaps, known))]
        completed += [replace(t, entities=tuple(e)) for t, e in zip(batch, entities, strict=True)]
    return completed


def unlabelled_sentences(pmid: str | None, passage: Passage) -> Iterator[Annotated]:
    for start, end in sentence_spans(passage):
        yield Annotated(pmid or "", Passage(passage.text[start:end]))


def label_by_vote(
    teachers: Sequence[JointModel], texts: Sequence[Annotated], *, min_score: float
) -> list[Annotated]:
    """What most teachers find. A relation that only some of them find is unjudged."""
    labelled = []
    majority = len(teachers) // 2 + 1
    extractor = Extractor(teachers, min_score=min_score, screened=False)
    for batch in batched_by_size(texts, lambda text: len(text.passage.text)):
        tokens = tokenize(split_sentences([text.passage for text in batch]))
        reading = extractor.parse(extractor.find_mentions(extractor.screen(tokens)))
        for text, mentions, relations in zip(
            batch, extractor.list_mentions(reading), extractor.classify(reading), strict=True
        ):
            entities: list[Entity] = []
            for entity, _ in Counter(map(as_entity, mentions)).most_common():
                n_votes = sum(map(entity.clashes, map(as_entity, mentions)))
                if n_votes >= majority and not any(entity.clashes(other) for other in entities):
                    entities.append(entity)
            votes = Counter(
                ((a, b), r.predicate)
                for r in relations
                for a in filter(as_entity(r.subject).clashes, entities)
                for b in filter(as_entity(r.object).clashes, entities)
            )
            agreed = {pair: predicate for (pair, predicate), n_votes in votes.items() if n_votes >= majority}
            doubted = frozenset(pair for pair, _ in votes)
            labelled.append(replace(text, entities=tuple(entities), relations=agreed, unjudged=doubted))
    return labelled
