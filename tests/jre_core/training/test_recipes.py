"""The parts of the shipped recipes that run in seconds."""

import numpy as np
import pytest
import torch

from jre_core import Passage
from jre_core.syntax.parsers import load_parser
from jre_core.training.annotations import Annotated, Entity
from jre_core.training.calibration import _logistic_regression
from jre_core.training.examples import Source, make_examples
from jre_core.training.recipes.augmenting import with_mentions_exchanged
from jre_core.training.recipes.teacher import label_by_vote
from tests.support.medline import COUGH


def sentence(drug, effect):
    text = f"{drug} for gout caused {effect}."
    entities = Entity(0, len(drug), "Drug"), Entity(text.index(effect), len(text) - 1, "Disease")
    gout = Entity(text.index("gout"), text.index("gout") + 4, "Disease")
    return Annotated("1", Passage(text), (*entities, gout), {entities: "adverse_effect"})


def test_exchanged_mentions_keep_their_offsets_and_relations():
    drugs, effects = ["Zinc", "Folic acid"], ["rash", "acute renal failure"]
    copies = list(with_mentions_exchanged(list(map(sentence, drugs, effects)), n_copies=20, rate=0.7))
    expected = [sentence(drug, effect) for drug in drugs for effect in effects]
    assert all(copy in expected for copy in copies)
    assert all(text in copies for text in expected)


@pytest.mark.parametrize(("arguments_only", "n_labelled_tokens"), [(False, 3), (True, 2)])
def test_other_mentions_make_negative_pairs(extractor, arguments_only, n_labelled_tokens):
    source = Source([sentence("Zinc", "rash")], labels_arguments_only=arguments_only)
    examples = make_examples([source], extractor.models[0].config, load_parser(None, torch.device("cpu")))
    assert (examples.classes.tolist(), np.count_nonzero(examples.labels)) == ([0, 1], n_labelled_tokens)


def test_teachers_label_what_they_agree_on(extractor):
    (text,) = label_by_vote(extractor.models[:1] * 3, [Annotated("1", Passage(COUGH))], min_score=0.5)
    assert [tuple(map(text.text_of, pair)) for pair in text.relations] == [("captopril", "cough")]


def test_calibration_recovers_weights_and_keeps_them_positive():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(20_000, 6))
    is_right = random.random(len(evidence)) < 1 / (1 + np.exp(-(evidence @ [0.5, 2, 0, 1, 0, -0.2] - 1)))
    fitted = _logistic_regression(evidence, is_right.astype(float))
    assert fitted == pytest.approx([0.5, 2, 0, 1, 0, 0, -1], abs=0.08)
    assert fitted[:-1].min() >= 0
