"""The recipe of the shipped `bb` model: three teachers label real abstracts for one student."""

from collections.abc import Sequence
from pathlib import Path

from jre_core.model.config import Architecture, Predicate, Task
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.abstracts import sample_abstracts
from jre_core.training.annotations import Annotated
from jre_core.training.examples import Source, make_examples
from jre_core.training.recipes.bb_data import BbData
from jre_core.training.schedule import Schedule
from jre_core.training.teacher import label_by_vote
from jre_core.training.trainer import new_model, train

TASK = Task(
    entity_types=("Bacteria", "Habitat", "Geographical"),
    predicates=(
        Predicate(name="lives_in", subject_types=("Bacteria",), object_types=("Habitat", "Geographical")),
    ),
)
ARCHITECTURE = Architecture(n_span_styles=2, n_frequent_words=300)
_UNLABELLED = {"gut_bacteria_*": 4500, "gutbrainie": 800, "nlm_xml": 3000, "ohsumed": 800, "alzheimer": 400}


def _gold(corpora: BbData) -> list[Source]:
    return [Source(corpora.abstracts), Source(corpora.passages, style=1)]


def train_teachers(corpora: BbData, parser: Parser) -> list[JointModel]:
    teachers = [new_model("bb", TASK, ARCHITECTURE, parser, dropout=0.25, seed=seed) for seed in range(3)]
    examples = make_examples(_gold(corpora), teachers[0].config, parser)
    for seed, teacher in enumerate(teachers):
        train(
            teacher,
            examples,
            Schedule(n_epochs=25, batch_tokens=500, name_swap_rate=0.4, relation_loss_weight=0.7, seed=seed),
        )
    return teachers


def label_abstracts(data: Path, corpora: BbData, teachers: Sequence[JointModel]) -> list[Annotated]:
    sample = sample_abstracts(data, _UNLABELLED, held_out=corpora.held_out)
    texts = [Annotated(pmid or "", passage) for pmid, passage in sample]
    return [corpora.corrected(text) for text in label_by_vote(teachers, texts, min_score=0.5)]


def train_student(corpora: BbData, labelled: Sequence[Annotated], parser: Parser) -> JointModel:
    unlabelled = Source(labelled, entity_weight=0.5, relation_weight=0.5, share=0.2, pairless_share=0.3)
    student = new_model("bb", TASK, ARCHITECTURE, parser, dropout=0.2)
    schedule = Schedule(
        n_epochs=20, batch_tokens=800, name_swap_rate=0.3, relation_loss_weight=0.7, unknown_word_rate=0.05
    )
    train(student, make_examples([*_gold(corpora), unlabelled], student.config, parser), schedule)
    return student
