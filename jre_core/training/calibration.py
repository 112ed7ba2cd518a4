"""Makes `score` the probability that a row is right, on dev data."""

from collections.abc import Sequence

import numpy as np
import torch

from jre_core.extractor import Extractor
from jre_core.model.config import Calibration
from jre_core.model.inference import MAX_LOG_ODDS
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.annotations import Annotated
from jre_core.training.scoring import Facts, scores_by_threshold

_LOWEST_SCORE = 0.01
_FEWEST_ROWS = 50
_PULL_TO_PRIOR = 1.0


def calibrate(model: JointModel, dev: Sequence[Annotated], parser: Parser) -> None:
    """Fit a logistic regression on the relation head's and the two mentions' probabilities."""
    model.configure(calibration=Calibration())
    results = Extractor([model], parser, _LOWEST_SCORE, screened=False).extract(text.passage for text in dev)
    rows = []
    for text, result in zip(dev, results, strict=True):
        facts = Facts(text, model.config.task)
        for r in result.relations:
            rows.append(
                (r.score, r.subject.score, r.object.score, bool(facts.of_relations([r]) & facts.gold))
            )
    if len(rows) < _FEWEST_ROWS:
        return
    relation, subject, partner, is_right = torch.from_numpy(np.array(rows)).T
    features = torch.stack(
        [
            relation.logit().clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS),
            subject.clamp(1e-3).log(),
            partner.clamp(1e-3).log(),
            torch.ones_like(relation),
        ],
        1,
    )
    prior = features.new_tensor([1, 1, 1, 0])
    weights = torch.zeros_like(prior)
    for _ in range(25):  # Newton's method
        probabilities = (features @ weights).sigmoid()
        gradient = features.T @ (probabilities - is_right) + _PULL_TO_PRIOR * (weights - prior)
        curvature = (features.T * probabilities * (1 - probabilities)) @ features
        weights -= torch.linalg.solve(curvature + _PULL_TO_PRIOR * torch.eye(4), gradient)
    fitted = dict(zip(Calibration.model_fields, weights.round(decimals=3).tolist(), strict=True))
    model.configure(calibration=Calibration(**fitted))


def choose_threshold(model: JointModel, dev: Sequence[Annotated], parser: Parser) -> None:
    """The highest threshold whose dev F1 is within half a point of the best."""
    thresholds = [percent / 100 for percent in range(20, 55, 5)]
    scores = scores_by_threshold(Extractor([model], parser, thresholds[0], screened=False), dev, thresholds)
    best = max(score.f1 for score in scores.values())
    model.configure(min_score=max(threshold for threshold, score in scores.items() if score.f1 >= best - 0.5))
