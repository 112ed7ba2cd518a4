"""The command's options."""

import argparse
import os
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pipelines.runners.options import POOL_PORT

_BEAM_NOTE = "Any other --option goes to Apache Beam, such as --flink_master HOST:PORT."
_STATUS_NOTE = (
    "Exit status: 0, all input mined; 1, the run failed or some input was not mined; 2, wrong usage."
)


def _probability(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text} is not a number from 0 to 1")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _device(text: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", text):
        raise argparse.ArgumentTypeError(f"{text} is not auto, cpu, cuda or cuda:N")
    return text


def _seed(text: str) -> int:
    return 0 if text == "0" else _count(text)


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise argparse.ArgumentTypeError(f"{text} is not OLD=NEW")
    return old, new


def _machine_options(add: Callable[..., object]) -> None:
    add(
        "--device",
        type=_device,
        default="auto",
        metavar="auto|cpu|cuda",
        help="default: CUDA if there is one",
    )
    add("--parser", metavar="PACKAGE|DIR", help="a Stanza package or folder, in place of the shipped parser")


def _model_options(parser: argparse.ArgumentParser, *, several: bool = True) -> None:
    add = parser.add_argument_group("models").add_argument
    add(
        "-m", "--model", action="append", metavar="NAME|DIR", help="repeatable; default: ade and bb" * several
    )
    add("--min-score", type=_probability, metavar="X", help="the lowest score kept; default: the model's own")
    _machine_options(add)
    add("--no-screen", action="store_true", help="look for relations in every sentence")
    parser.set_defaults(entities=False)
    if several:
        add("--entities", action="store_true", help="also give every mention; this reads every sentence")


def _training_options(train: argparse.ArgumentParser, evaluate: argparse.ArgumentParser) -> None:
    corpora: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "CORPUS"}
    add = train.add_argument
    add("--train", required=True, action="extend", help="brat, PubTator, SpERT JSON or ADE .rel", **corpora)
    add("--dev", required=True, action="extend", help="chooses the epoch and the threshold", **corpora)
    add(
        "-o",
        "--output",
        required=True,
        metavar="DIR",
        help="the model's folder; a killed run resumes from it",
    )
    add("--recipe", default="default", metavar="NAME|FILE", help="default, paper, or a TOML or JSON file")
    add("--epochs", type=_count, metavar="N", help="default: 12 to 30, by the corpus's size")
    add("--seed", type=_seed, metavar="N", help="default: 0")
    add("--symmetric", action="append", default=[], metavar="RELATION", help="has no direction; repeatable")
    add("--overwrite", action="store_true", help="replace the model in DIR")
    _machine_options(add)

    add = evaluate.add_argument
    add("corpus", help="brat, PubTator, SpERT JSON or ADE .rel", **corpora)
    add("--json", action="store_true", help="print JSON")
    add("--examples", type=_count, default=0, metavar="N", help="show N errors of each kind")
    add(
        "--rename",
        type=_renaming,
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="a type of the corpus",
    )
    _model_options(evaluate, several=False)


def _run_options(parser: argparse.ArgumentParser) -> None:
    _model_options(parser)
    add = parser.add_argument_group("the run").add_argument
    add("-o", "--output", required=True, metavar="OUT", help="the dataset: a folder, s3:// or gs://")
    add("--workers", type=_count, metavar="N", help="default: one for each core, or for each Flink slot")
    add("--runner", help="DirectRunner (the default), FlinkRunner or another of Beam's")
    add("--rebuild", action="store_true", help="replace OUT's tables with those of this run")
    add("--json", action="store_true", help="print the run's summary as JSON")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="jre",
        description="Turns MEDLINE into tables of relations: drugs' adverse effects and bacteria's habitats.",
        epilog=_STATUS_NOTE,
    )
    parser.add_argument("--version", action="version", version=f"jre {version('jre')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **options: Any) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False, **options)

    mine = command(
        "mine",
        "mine files, folders, globs, URLs or a PubMed search into a Parquet dataset",
        usage="jre mine [INPUT ... | --query Q | --pmids FILE] -o OUT [options]",
        epilog=_BEAM_NOTE,
    )
    add = mine.add_argument_group("fetching from PubMed (an API key is read from NCBI_API_KEY)").add_argument
    add("--query", metavar="Q", help="a search, as typed into PubMed")
    add("--pmids", metavar="FILE", help="a list of PMIDs, or a PubMed CSV export")
    add("--email", default=os.environ.get("NCBI_EMAIL"), help="where NCBI can reach you; default: NCBI_EMAIL")
    _run_options(mine)

    sync = command("sync", "keep a dataset equal to today's MEDLINE", epilog=_BEAM_NOTE)
    add = sync.add_argument_group("the mirror").add_argument
    add("--source", metavar="URL|DIR", help="holds baseline/ and updatefiles/; default: NLM's server")
    add("--limit", type=_count, metavar="N", help="mine at most N files")
    add("--dry-run", action="store_true", help="list what would be mined, and change nothing")
    _run_options(sync)

    extract = command("extract", "print the relations in one text")
    extract.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    extract.add_argument("--json", action="store_true", help="print JSON")
    _model_options(extract)

    _training_options(
        command("train", "train a model on your own corpus"), command("evaluate", "score a model on a corpus")
    )

    pool = command("worker-pool", "start Python workers for the Flink TaskManager on this host")
    pool.add_argument("--port", type=_count, default=POOL_PORT, help="on loopback only; default: %(default)s")
    return parser
