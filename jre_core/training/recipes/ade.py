"""The recipe of the shipped `ade` model.

1. A small model of mentions fills in those that ADE leaves unlabelled, so that pairs with no relation
   are there to learn from.
2. A transformer teacher learns from all the corpora, and labels real abstracts.
3. The shipped model learns from both, and is then tuned on ADE.
4. A checker, trained on ADE alone, gives a second opinion on each candidate.
"""

import random
from dataclasses import dataclass
from pathlib import Path

from jre_core.model.config import Architecture, Predicate, Task
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.annotations import Annotated
from jre_core.training.examples import Source, make_examples
from jre_core.training.recipes.ade_data import AdeData, harmless_sentences, read_ade_data, suspect_sentences
from jre_core.training.recipes.ade_patterns import patterned_sentences
from jre_core.training.recipes.augmenting import with_mentions_exchanged
from jre_core.training.recipes.teacher import label_by_vote, with_teacher_mentions
from jre_core.training.recipes.workshop import Workshop, add_screen, set_thresholds
from jre_core.training.schedule import Schedule
from jre_core.training.trainer import new_model, train

TASK = Task(
    entity_types=("Drug", "Disease"),
    predicates=(Predicate(name="adverse_effect", subject_types=("Drug",), object_types=("Disease",)),),
)
# ADE marks whole effects ("severe muscle pain"), BC5CDR marks MeSH terms, PHEE marks phrases.
_ADE, _MESH, _PHEE = range(3)
_SMALL = Architecture(n_span_styles=3, n_frequent_words=1500)
_TRANSFORMER = "intfloat/e5-small-v2"
_N_SENTENCES_TO_LABEL = 24_000
_SCREENED = {
    "nlm_xml": 12_000,
    "ohsumed": 9000,
    "cohen*": 4000,
    "alzheimer": 2000,
    "gutbrainie": 800,
    "pharm*": 1200,
    "gut_bacteria_0": 3000,
}


@dataclass(frozen=True)
class _Completed:
    """The corpora that lack some mentions, with the first model's added."""

    positives: list[Annotated]
    negatives: list[Annotated]
    events: list[Annotated]
    harmless: list[Annotated]


def build_ade(data: Path, work: Workshop, parser: Parser) -> JointModel:
    corpora = read_ade_data(data)
    tagger = work.trained("mentions", _new(_SMALL, parser, 0.3), lambda model: _train_tagger(model, corpora))
    completed = work.cached("completed", lambda: _complete(data, corpora, tagger))
    unlabelled = work.cached("unlabelled", lambda: _worth_labelling(data, corpora, tagger))

    def teach() -> list[Annotated]:
        from jre_core.training.transformer import TransformerEncoder

        sizes = _SMALL.model_copy(update={"n_frequent_words": 300})
        teacher = _new(sizes, parser, 0.2)
        teacher.encoder = TransformerEncoder(
            _TRANSFORMER, sizes, vector_width=teacher.lexicon.width, dropout=0.2
        )
        work.trained("teacher", teacher, lambda model: _train_teacher(model, corpora, completed, parser))
        labelled = label_by_vote([teacher], [text for text, _ in unlabelled], min_score=0.5)
        return list(map(_corrected, labelled, unlabelled))

    model = _new(_SMALL, parser, 0.25)
    work.trained(
        "student",
        model,
        lambda m: _train_student(m, corpora, completed, work.cached("labelled", teach), parser),
    )
    tuned = _new(_SMALL, parser, 0.35)
    tuned.load_state_dict(model.state_dict())
    work.trained("tuned", tuned, lambda m: _fine_tune(m, corpora, completed, parser))
    stated = [text.passage for text in (*corpora.positives, *corpora.negatives, *corpora.abstracts)]
    cut_off_texts = add_screen(
        tuned, data, work, parser, counts=_SCREENED, also=stated, held_out=corpora.held_out
    )
    checker = _new(Architecture(n_frequent_words=1000), parser, 0.3)
    tuned.add_checker(work.trained("checker", checker, lambda m: _train_checker(m, completed, parser)))
    set_thresholds(tuned, corpora.dev, cut_off_texts, parser)
    return tuned


def _new(sizes: Architecture, parser: Parser, dropout: float) -> JointModel:
    return new_model("ade", TASK, sizes, parser, dropout=dropout)


def _train_tagger(model: JointModel, corpora: AdeData) -> None:
    sources = [
        Source(corpora.positives),
        Source(corpora.abstracts, _MESH),
        Source(corpora.diseases, _MESH, share=0.3),
    ]
    train(model, make_examples(sources, model.config, None), Schedule(n_epochs=10))


def _has_pair(text: Annotated) -> bool:
    return len({entity.type for entity in text.entities}) > 1


def _complete(data: Path, corpora: AdeData, tagger: JointModel) -> _Completed:
    positives, negatives, events, harmless = (
        with_teacher_mentions(tagger, texts, (_ADE, _MESH))
        for texts in (
            corpora.positives,
            corpora.negatives,
            corpora.events,
            list(harmless_sentences(data, corpora.held_out))[::2],
        )
    )
    pairless = [text for text in harmless if not _has_pair(text)]
    return _Completed(positives, negatives, events, [*filter(_has_pair, harmless), *pairless[::10]])


def _train_teacher(model: JointModel, corpora: AdeData, completed: _Completed, parser: Parser) -> None:
    sources = [
        Source(completed.positives),
        Source(completed.negatives, entity_weight=0.1, share=0.4, pairless_share=0.1),
        Source(
            corpora.abstracts, _MESH, entity_weight=0.7, relation_weight=0.4, share=0.15, pairless_share=0.25
        ),
        Source(completed.events, _PHEE, entity_weight=0.3, relation_weight=0.5, share=0.5),
        Source(completed.harmless, entity_weight=0.05, relation_weight=0.5, share=0.05),
    ]
    schedule = Schedule(n_epochs=6, batch_tokens=450, learning_rate=2e-3, relation_loss_weight=1)
    train(model, make_examples(sources, model.config, parser), schedule)


def _train_student(
    model: JointModel, corpora: AdeData, completed: _Completed, labelled: list[Annotated], parser: Parser
) -> None:
    sources = [
        Source(completed.positives),
        Source(completed.negatives, entity_weight=0.2, share=0.7, pairless_share=0.1),
        Source(
            corpora.abstracts, _MESH, entity_weight=0.6, relation_weight=0.4, share=0.3, pairless_share=0.25
        ),
        Source(completed.events, _PHEE, entity_weight=0.3, relation_weight=0.5, share=0.5),
        Source(completed.harmless, entity_weight=0.1, relation_weight=0.5, share=0.15),
        Source(labelled, entity_weight=0.7, relation_weight=0.7, share=0.3),
    ]
    schedule = Schedule(
        n_epochs=20, batch_tokens=1000, name_swap_rate=0.15, relation_loss_weight=1, unknown_word_rate=0.06
    )
    train(model, make_examples(sources, model.config, parser), schedule)


def _exchanged(completed: _Completed) -> list[Annotated]:
    return list(with_mentions_exchanged(completed.positives, n_copies=3, rate=0.6))


def _fine_tune(model: JointModel, corpora: AdeData, completed: _Completed, parser: Parser) -> None:
    sources = [
        Source(completed.positives),
        Source(_exchanged(completed), share=0.25),
        Source(list(patterned_sentences(corpora.abstracts, 6000)), entity_weight=0.3, share=0.17),
        Source(completed.negatives, entity_weight=0.05, share=0.8, pairless_share=0.05),
        Source(completed.harmless[::2], entity_weight=0.1, relation_weight=0.5, share=0.2),
    ]
    schedule = Schedule(
        n_epochs=6, batch_tokens=800, learning_rate=1.5e-3, relation_loss_weight=1, unknown_word_rate=0.1
    )
    train(model, make_examples(sources, model.config, parser), schedule)


def _train_checker(model: JointModel, completed: _Completed, parser: Parser) -> None:
    """It labels only the mentions that are in a relation, as ADE does, so it errs in other places.

    Sentences with no relation teach its relation head alone: they do hold drugs and diseases.
    """
    sources = [
        Source(completed.positives, labels_arguments_only=True),
        Source(_exchanged(completed), labels_arguments_only=True, share=0.3),
        Source(completed.negatives, entity_weight=0, share=0.7, pairless_share=0),
    ]
    schedule = Schedule(n_epochs=12, batch_tokens=800, name_swap_rate=0.1, relation_loss_weight=1)
    train(model, make_examples(sources, model.config, parser), schedule)


def _worth_labelling(data: Path, corpora: AdeData, tagger: JointModel) -> list[tuple[Annotated, bool]]:
    """Sentences that may state an adverse effect, with MeSH-style mentions, and whether each is clinical."""
    candidates = list(suspect_sentences(data, corpora.held_out))
    loosely = with_teacher_mentions(tagger, [text for text, _ in candidates], (_ADE,))
    paired = [candidate for candidate, text in zip(candidates, loosely, strict=True) if _has_pair(text)]
    chosen = random.Random(0).sample(paired, min(len(paired), _N_SENTENCES_TO_LABEL))
    strictly = with_teacher_mentions(tagger, [text for text, _ in chosen], (_MESH,))
    return [(text, is_clinical) for text, (_, is_clinical) in zip(strictly, chosen, strict=True)]


def _corrected(labelled: Annotated, strictly: tuple[Annotated, bool]) -> Annotated:
    """ADE is all case reports, so the teacher takes whatever a chemical induces for an adverse effect.

    Outside clinical text, a mention must also be a chemical or a disease in BC5CDR's sense.
    """
    text, is_clinical = strictly
    unsupported = {entity for entity in labelled.entities if not any(map(entity.clashes, text.entities))}
    return labelled if is_clinical else labelled.without(unsupported)
