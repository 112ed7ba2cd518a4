"""Scoring, with predictions that are given, so that every count can be checked by hand."""

from types import SimpleNamespace

import pytest

from jre_core import Mention, Relation
from jre_core.training.corpora.formats import read_corpus
from jre_core.training.evaluation import evaluate
from jre_core.training.tasks import learn_task
from tests.support.corpora import write_brat

TEXT = "Vibrio (VC) lives in warm water and fish. Soil has it too."
ENTITIES = [
    "T1\tB 0 6\tVibrio",
    "T2\tB 8 10\tVC",
    "T3\tH 21 31\twarm water",
    "T4\tH 36 40\tfish",
    "T5\tH 42 46\tSoil",
]
LINKS = [f"R{n}\tIn Arg1:T1 Arg2:T{n}" for n in (3, 4, 5)]


def scores_of(corpus, *pairs, symmetric=frozenset()):
    texts = read_corpus(corpus).texts
    task, text = learn_task(texts, symmetric), texts[0].passage.text

    def mention(label):
        word, kind = label.split("/")
        return Mention(word, kind, text.index(word), text.index(word) + len(word), 1, "m")

    name = task.predicates[0].name
    relations = [
        Relation(name, mention(a), mention(b), 1, False, False, text, 0, None, "m") for a, b in pairs
    ]
    result = SimpleNamespace(
        relations=relations, mentions=[m for r in relations for m in (r.subject, r.object)]
    )
    model = SimpleNamespace(config=SimpleNamespace(task=task))
    return evaluate(SimpleNamespace(models=[model], extract=lambda _: [result]), texts)


def counts(scores):
    return {name: (score.n_right, score.n_predicted, score.n_gold) for name, score in scores.items()}


def test_strict_scores_and_errors(tmp_path):
    corpus = write_brat(tmp_path / "b", TEXT, [*ENTITIES, *LINKS, "*\tEquiv T1 T2"])
    scores = scores_of(
        corpus, ("Vibrio/B", "fish/H"), ("VC/B", "fish/H"), ("VC/B", "water/H"), ("VC/B", "Soil/B")
    )
    assert counts(scores.entities) == {"all": (3, 5, 5), "B": (2, 3, 2), "H": (1, 2, 3)}
    assert counts(scores.relations) == {
        "all": (1, 3, 3),
        "In": (1, 3, 3),
        "In: B → B": (0, 1, 0),
        "In: B → H": (1, 2, 3),
        "across sentences": (0, 0, 1),
        "within a sentence": (1, 3, 2),
    }
    assert scores.overlap.n_right == pytest.approx(1.5)
    assert [[m.what for m in found] for found in scores.entity_errors.values()] == [
        ["water (H)"],
        ["Soil (B)"],
        ["warm water (H)"],
        ["Soil (H)"],
    ]
    assert [len(found) for found in scores.relation_errors.values()] == [2, 0, 2, 0]


def test_without_an_equiv_set_the_other_mention_is_wrong(tmp_path):
    scores = scores_of(
        write_brat(tmp_path / "b", TEXT, ENTITIES + LINKS), ("VC/B", "fish/H"), ("Vibrio/B", "warm water/H")
    )
    assert counts(scores.relations)["all"] == (1, 2, 3)
    assert [len(found) for found in scores.relation_errors.values()] == [0, 1, 1, 1]


@pytest.mark.parametrize(("symmetric", "n_right"), [(set(), 0), ({"In"}, 1)])
def test_direction_counts_unless_symmetric(tmp_path, symmetric, n_right):
    corpus = write_brat(tmp_path / "b", TEXT, [*ENTITIES, "R1\tIn Arg1:T4 Arg2:T3"])
    assert (
        scores_of(corpus, ("warm water/H", "fish/H"), symmetric=symmetric).relations["all"].n_right == n_right
    )


def test_relations_between_concepts_count_once(tmp_path):
    rows = [
        "0\t6\tVibrio\tB\tb1",
        "8\t10\tVC\tB\tb1",
        "36\t40\tfish\tH\th1",
        "42\t46\tSoil\tH\th2",
        "In\tb1\th1",
        "In\tb1\th2",
    ]
    (tmp_path / "a.txt").write_text(f"1|t|{TEXT}\n1|a|\n" + "".join(f"1\t{row}\n" for row in rows))
    scores = scores_of(tmp_path / "a.txt", ("Vibrio/B", "fish/H"), ("VC/B", "fish/H"), ("VC/B", "water/H"))
    assert (counts(scores.relations)["all"], counts(scores.relations)["across sentences"]) == (
        (1, 2, 2),
        (0, 0, 1),
    )
