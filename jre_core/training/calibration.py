"""Makes `score` the probability that a row is right, on dev data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jre_core.extractor import Extractor
from jre_core.model.config import Calibration, Opinion
from jre_core.model.inference import weigh_pairs
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import tokenize
from jre_core.training.annotations import Annotated, Entity
from jre_core.training.scoring import Facts, scores_by_threshold

_FEWEST_ROWS = 50
_PULL_TO_PRIOR = 1.0


def calibrate(model: JointModel, dev: Sequence[Annotated], parser: Parser) -> None:
    """Fit a logistic regression on the evidence for each candidate."""
    model.configure(calibration=Calibration())
    extractor, task = Extractor([model], parser, min_score=0, screened=False), model.config.task
    tokens = tokenize(split_sentences([text.passage for text in dev]))
    reading = extractor.parse(extractor.find_mentions(extractor.screen(tokens)))
    (pairs,) = reading.candidates
    if reading.parses is None or len(pairs) < _FEWEST_ROWS:
        return
    predicates, evidence = weigh_pairs(model, tokens, reading.parses, pairs)
    facts = [Facts(text, task) for text in dev]
    is_right = np.zeros(len(pairs))
    for index, owner in enumerate(tokens.sentences.text_index[pairs.sentences]):
        a, b = (
            Entity(
                int(tokens.starts[s.first[index]]),
                int(tokens.ends[s.last[index]]),
                task.entity_types[s.types[index]],
            )
            for s in (pairs.subjects, pairs.objects)
        )
        is_right[index] = bool(
            facts[owner].of_pair(task.predicates[predicates[index]].name, a, b) & facts[owner].gold
        )

    evidence[:, 3:] *= model.checker is not None
    *weights, bias = _logistic_regression(evidence.astype(float), is_right).round(3).tolist()
    own, checker = (
        Opinion(**dict(zip(Opinion.model_fields, w, strict=True))) for w in (weights[:3], weights[3:])
    )
    model.configure(calibration=Calibration(own=own, checker=checker, bias=bias))


def _logistic_regression(evidence: NDArray[np.float64], is_right: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weights, then the bias. No weight is negative: more evidence never lowers a score."""
    features = np.pad(evidence, [(0, 0), (0, 1)], constant_values=1)
    prior = np.array([0.5, 1, 1, 0, 0, 0, 0])
    while True:
        weights = np.zeros_like(prior)
        for _ in range(25):  # Newton's method
            probabilities = np.exp(-np.logaddexp(0, -features @ weights))
            gradient = features.T @ (probabilities - is_right) + _PULL_TO_PRIOR * (weights - prior)
            curvature = (features.T * probabilities * (1 - probabilities)) @ features
            weights -= np.linalg.solve(curvature + _PULL_TO_PRIOR * np.eye(len(prior)), gradient)
        if weights[worst := weights[:-1].argmin()] > -1e-9:
            return np.append(weights[:-1].clip(0), weights[-1])
        features[:, worst] = prior[worst] = 0


def choose_threshold(model: JointModel, dev: Sequence[Annotated], parser: Parser) -> None:
    """The highest threshold whose dev F1 is within half a point of the best."""
    thresholds = [percent / 100 for percent in range(20, 55, 5)]
    scores = scores_by_threshold(Extractor([model], parser, thresholds[0], screened=False), dev, thresholds)
    best = max(score.f1 for score in scores.values())
    model.configure(min_score=max(threshold for threshold, score in scores.items() if score.f1 >= best - 0.5))
