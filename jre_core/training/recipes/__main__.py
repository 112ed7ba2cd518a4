"""Rebuilds one shipped asset from public data. Each needs the ones listed before it."""

import argparse
import logging
import os
from pathlib import Path

import torch

from jre_core.extractor import Extractor
from jre_core.lexicon import ASSETS, LEXICON_FILE, load_lexicon
from jre_core.syntax.parsers import load_parser
from jre_core.training.evaluation import evaluate
from jre_core.training.recipes.abstracts import read_abstracts
from jre_core.training.recipes.ade import build_ade
from jre_core.training.recipes.ade_data import read_ade_data
from jre_core.training.recipes.bb import build_bb
from jre_core.training.recipes.bb_data import read_bb_data
from jre_core.training.recipes.syntax import train_syntax
from jre_core.training.recipes.word_classes import word_classes
from jre_core.training.recipes.word_vectors import build_lexicon, train_word_vectors
from jre_core.training.recipes.workshop import Workshop
from jre_core.training.text_scores import score_sentences, score_syntax


def _build(asset: str, data: Path, work: Path, out: Path) -> None:
    for folder in work, out:
        folder.mkdir(parents=True, exist_ok=True)
    if asset == "lexicon":
        passages = [passage for _, passage in read_abstracts(data)]
        vectors = train_word_vectors(passages, work, workers=os.cpu_count() or 1)
        build_lexicon(vectors, word_classes(data / "vocab")).save(out / LEXICON_FILE)
    elif asset == "syntax":
        train_syntax(data, load_lexicon(), work, out)
    else:
        build = {"ade": build_ade, "bb": build_bb}[asset]
        build(data, Workshop(work), load_parser(None, torch.device("cpu"))).save(out, with_lexicon=False)


def _print_scores(data: Path) -> None:
    print("GENIA test, sentences:", score_sentences(data, "test"))
    print("CRAFT test:", {name: round(score, 1) for name, score in score_syntax(data, "test").items()})
    ade = read_ade_data(data)
    for model, name, texts in (
        ("ade", "dev", ade.dev),
        ("ade", "test", ade.test),
        ("bb", "dev", read_bb_data(data).dev),
    ):
        scores = evaluate(Extractor.load([model], device="cpu"), texts)
        print(f"{model}, {name}: entities {scores.entities['all']}; relations {scores.relations['all']}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m jre_core.training.recipes", description=__doc__)
    parser.add_argument(
        "asset", choices=["lexicon", "syntax", "ade", "bb", "scores"], help="scores only measures"
    )
    parser.add_argument("--data", type=Path, default=os.environ.get("JRE_DATA"), help="default: JRE_DATA")
    parser.add_argument("--work", type=Path, default=Path("work"), help="a killed run resumes from here")
    parser.add_argument("--out", type=Path, default=ASSETS, help="default: over the shipped assets")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("set JRE_DATA or give --data")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("jre_core").setLevel(logging.INFO)
    if arguments.asset == "scores":
        _print_scores(arguments.data)
    else:
        _build(
            arguments.asset, arguments.data, arguments.work / arguments.asset, arguments.out / arguments.asset
        )


main()
