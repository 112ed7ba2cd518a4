"""The experiments: each is one training run of the `paper` recipe, with some inputs switched off."""

import json
import random
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch

from jre_core.extractor import Extractor
from jre_core.model.inference import weigh_pairs
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import load_parser
from jre_core.training.annotations import Annotated
from jre_core.training.corpora.formats import read_corpus
from jre_core.training.evaluation import evaluate
from jre_core.training.examples import Source, make_examples
from jre_core.training.fitting import Fitting
from jre_core.training.parse_cache import CachedParser
from jre_core.training.recipe import PAPER
from jre_core.training.scoring import Fact, Facts, Score
from jre_core.training.tasks import learn_task, without_nested

N_FOLDS = 10
SEEDS = (0, 1, 2)

_FEATURES: dict[str, dict[str, Any]] = {
    "char": {"n_char_filters": 0},
    "pos": {"tag_width": 0},
    "label": {"label_width": 0},
    "dep": {"dependency_width": 0},
    "entity": {"mention_means": False},
}


def _only(*features: str) -> dict[str, Any]:
    return {
        key: off
        for name, changes in _FEATURES.items()
        if name not in features
        for key, off in changes.items()
    }


VARIANTS = {
    "all": {},
    "word": _only(),
    **{f"+{feature}": _only(feature) for feature in _FEATURES},
    "pipeline": _only() | {"shares_encoder": False},
}
# Bacteria Biotope has a quarter of ADE's words, so it gets more epochs of smaller batches.
_SCHEDULES = {"ade": {}, "bb": {"n_epochs": 15, "batch_tokens": 250}}


class Run(NamedTuple):
    task: str
    variant: str = "all"
    fold: int = 0
    seed: int = 0

    def path(self, work: Path) -> Path:
        return work / f"{self.task}-{self.variant}-fold{self.fold}-seed{self.seed}.json"


RUNS = list(
    dict.fromkeys(
        [
            *(Run("ade", fold=fold) for fold in range(N_FOLDS)),
            *(Run("bb", variant, seed=seed) for variant in VARIANTS for seed in SEEDS),
            *(Run("ade", variant) for variant in VARIANTS),
            *(Run("ade", seed=seed) for seed in SEEDS),  # shows how large a difference seeds alone make
        ]
    )
)


@cache
def _parser() -> CachedParser:
    return CachedParser(load_parser(None, torch.device("cpu")))


def _splits(data: Path, run: Run) -> dict[str, list[Annotated]]:
    if run.task == "bb":
        zips = {part: f"corpora/bb2016/BioNLP-ST-2016_BB-event+ner_{part}.zip" for part in ("train", "dev")}
        train, dev = (read_corpus(data / name).texts for name in zips.values())
        return {"train": train, "dev": list(map(without_nested, dev)), "whole dev": dev}
    folds = data / "corpora/ade/spert_folds"
    flat = map(without_nested, read_corpus(folds / "ade_full.json.gz").texts)
    sentences = [text.arguments_only() for text in flat if text.relations]
    test_ids = {text.pmid for text in read_corpus(folds / f"ade_split_{run.fold}_test.json.gz").texts}
    rest = [text for text in sentences if text.pmid not in test_ids]
    random.Random(run.fold).shuffle(rest)
    n_dev = len(rest) // 9
    return {"train": rest[n_dev:], "dev": rest[:n_dev], "test": [t for t in sentences if t.pmid in test_ids]}


def carry_out(run: Run, data: Path, work: Path) -> Run:
    torch.set_num_threads(1)
    started = time.monotonic()
    splits = _splits(data, run)
    train = splits.pop("train")
    recipe = PAPER.changed(
        {"architecture": VARIANTS[run.variant], "schedule": {**_SCHEDULES[run.task], "seed": run.seed}}
    )
    checkpoint = run.path(work).with_suffix(".pt")
    fitting = Fitting(run.task, learn_task(train), recipe, train, splits["dev"], _parser())
    model = fitting.run(checkpoint)
    extractor = Extractor([model], _parser(), screened=False)
    result: dict[str, object] = {name: evaluate(extractor, texts).as_json() for name, texts in splits.items()}
    result |= _with_gold_mentions(model, splits["dev"])
    result |= {"seconds": time.monotonic() - started, "epochs": [vars(epoch) for epoch in fitting.epochs]}
    (temporary := run.path(work).with_suffix(".part")).write_text(json.dumps(result))
    temporary.replace(run.path(work))
    checkpoint.unlink()
    return run


def _with_gold_mentions(model: JointModel, texts: Sequence[Annotated]) -> dict[str, object]:
    """Every pair of gold mentions in a sentence, and those that the relation head accepts."""
    examples = make_examples([Source(texts)], model.config, _parser())
    assert examples.parses is not None
    log_odds = weigh_pairs(model, examples.tokens, examples.parses, examples.pairs)[1][:, 0]
    facts = [Facts(text, model.config.task) for text in texts]
    (predicate,) = model.config.task.predicates
    owners = examples.tokens.sentences.text_index[examples.pairs.sentences]

    def score(threshold: float) -> dict[str, float]:
        predicted: list[set[Fact]] = [set() for _ in texts]
        for owner, pair, odds in zip(owners, examples.pair_entities, log_odds, strict=True):
            if odds > threshold:
                predicted[owner] |= facts[owner].of_pair(predicate.name, *pair)
        return Score.of(zip(predicted, (known.gold for known in facts), strict=True)).as_json()

    return {"co-occurrence": score(-float("inf")), "gold mentions": score(0)}
