"""The recipe of the shipped `bb` model: three teachers label real abstracts for one student."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from jre_core.model.config import Architecture, Predicate, Task
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.annotations import Annotated
from jre_core.training.examples import Source, make_examples
from jre_core.training.recipes.abstracts import sample_abstracts
from jre_core.training.recipes.bb_data import read_bb_data
from jre_core.training.recipes.teacher import label_by_vote, unlabelled_sentences
from jre_core.training.recipes.workshop import Workshop, add_screen, set_thresholds
from jre_core.training.schedule import Schedule
from jre_core.training.trainer import new_model, train

TASK = Task(
    entity_types=("Bacteria", "Habitat", "Geographical"),
    predicates=(
        Predicate(name="lives_in", subject_types=("Bacteria",), object_types=("Habitat", "Geographical")),
    ),
)
ARCHITECTURE = Architecture(n_span_styles=2, n_frequent_words=300)
_UNLABELLED = {"gut_bacteria_*": 4500, "gutbrainie": 800, "nlm_xml": 3000, "ohsumed": 800, "alzheimer": 400}
_SCREENED = {
    "gut_bacteria_*": 6000,
    "nlm_xml": 12_000,
    "ohsumed": 3000,
    "gutbrainie": 1600,
    "alzheimer": 1500,
}
_OTHER_ORGANISMS = {"nlm_xml": 20_000, "gut_bacteria_1": 15_000}
_SHORT_SPECIES = re.compile(r"\b[A-Z]\. [a-z]{4,}")


def build_bb(data: Path, work: Workshop, parser: Parser) -> JointModel:
    corpora = read_bb_data(data)
    gold = [Source(corpora.abstracts), Source(corpora.passages, style=1)]

    def teacher(seed: int) -> JointModel:
        schedule = Schedule(
            n_epochs=25, batch_tokens=500, name_swap_rate=0.4, relation_loss_weight=0.7, seed=seed
        )
        model = new_model("bb", TASK, ARCHITECTURE, parser, dropout=0.25, seed=seed)
        return work.trained(
            f"teacher{seed}", model, lambda m: train(m, make_examples(gold, m.config, parser), schedule)
        )

    def labelled(name: str, read: Callable[[], Iterable[Annotated]]) -> list[Annotated]:
        voted = work.cached(
            name, lambda: label_by_vote([teacher(seed) for seed in range(3)], list(read()), min_score=0.5)
        )
        return list(map(corpora.corrected, voted))

    def abstracts() -> Iterator[Annotated]:
        for pmid, passage in sample_abstracts(data, _UNLABELLED, held_out=corpora.held_out):
            yield Annotated(pmid or "", passage)

    def other_organisms() -> Iterator[Annotated]:
        """The corpus has next to none, so "C. albicans" would pass for a bacterium."""
        for pmid, passage in sample_abstracts(data, _OTHER_ORGANISMS, held_out=corpora.held_out):
            for text in unlabelled_sentences(pmid, passage):
                if not all(map(corpora.names_a_bacterium, _SHORT_SPECIES.findall(text.passage.text))):
                    yield text

    def train_student(model: JointModel) -> None:
        sources = [
            *gold,
            Source(
                labelled("abstracts", abstracts),
                entity_weight=0.5,
                relation_weight=0.5,
                share=0.2,
                pairless_share=0.3,
            ),
            Source(
                labelled("organisms", other_organisms), entity_weight=0.5, relation_weight=0.5, share=0.15
            ),
        ]
        schedule = Schedule(
            n_epochs=18,
            batch_tokens=800,
            name_swap_rate=0.3,
            relation_loss_weight=0.7,
            unknown_word_rate=0.03,
        )
        train(model, make_examples(sources, model.config, parser), schedule)

    student = work.trained("student", new_model("bb", TASK, ARCHITECTURE, parser, dropout=0.2), train_student)
    stated = [text.passage for text in corpora.abstracts + corpora.passages]
    cut_off_texts = add_screen(
        student, data, work, parser, counts=_SCREENED, also=stated, held_out=corpora.held_out
    )
    set_thresholds(student, corpora.dev, cut_off_texts, parser)
    return student
