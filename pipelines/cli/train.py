"""`jre train`."""

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path

from jre_core.devices import choose_device
from jre_core.extractor import Extractor
from jre_core.lexicon import LEXICON_FILE
from jre_core.model.folders import CONFIG_FILE, WEIGHTS_FILE
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import load_parser
from jre_core.training.annotations import Annotated
from jre_core.training.corpora.formats import read_corpora
from jre_core.training.coverage import unrepresentable
from jre_core.training.evaluation import ALL, Evaluation, evaluate
from jre_core.training.fitting import Epoch, Fitting
from jre_core.training.parse_cache import CachedParser
from jre_core.training.recipe import find_recipe
from jre_core.training.tasks import in_terms_of, learn_task
from pipelines.errors import UsageError
from pipelines.terminal import new_bar, say

_CHECKPOINT = "checkpoint.pt"
_RECORD = "training.json"
_CARD = "README.md"
_OWN_FILES = {_CHECKPOINT, "checkpoint.tmp", _RECORD, _CARD, CONFIG_FILE, WEIGHTS_FILE, LEXICON_FILE}


def run(arguments: Namespace) -> int:
    out = Path(arguments.output)
    _check_folder(out)
    device = choose_device(arguments.device)
    corpus = read_corpora(arguments.train)
    task = learn_task(
        corpus.texts, corpus.symmetric.intersection(_names(corpus.texts)) | set(arguments.symmetric)
    )
    dev = in_terms_of(task, read_corpora(arguments.dev).texts)
    if not any(text.links() for text in dev):
        raise UsageError(
            f"{arguments.dev[0]} holds no relation, so it can't tell a good epoch from a bad one"
        )
    recipe = find_recipe(arguments.recipe, sum(len(text.passage.text) for text in corpus.texts) // 6)
    chosen = {"n_epochs": arguments.epochs, "seed": arguments.seed}
    recipe = recipe.changed({"schedule": {key: value for key, value in chosen.items() if value is not None}})

    say(f"Entity types: {', '.join(task.entity_types)}")
    for predicate in task.predicates:
        arrow = " ↔ " if predicate.symmetric else " → "
        sides = predicate.subject_types, predicate.object_types
        say(f"Relation {predicate.name}: {arrow.join(map('|'.join, sides))}")
    if shared := len({text.passage.text for text in dev} & {text.passage.text for text in corpus.texts}):
        say(f"warning: {shared:,} dev texts are in the training corpus too, so the dev scores will flatter")
    parser = CachedParser(load_parser(arguments.parser, device))
    fitting = Fitting(out.resolve().name, task, recipe, corpus.texts, dev, parser, device)
    left_out = unrepresentable(corpus.texts, fitting.examples, task) + corpus.ignored
    for kind, count in left_out.most_common():
        say(f"Not learned from: {count:,} {kind}")

    if (out / CONFIG_FILE).exists() and not (out / _CHECKPOINT).exists() and not arguments.overwrite:
        if (out / _RECORD).exists() and fitting.fingerprint in (out / _RECORD).read_text("utf-8"):
            say(f"{out} already holds this model.")
            return 0
        raise UsageError(f"{out} holds another model: add --overwrite, or give another folder")
    out.mkdir(parents=True, exist_ok=True)
    if arguments.overwrite and not fitting.can_resume_from(out / _CHECKPOINT):
        (out / _CHECKPOINT).unlink(missing_ok=True)

    _fit(fitting, out / _CHECKPOINT).save(out)
    scores = evaluate(Extractor([JointModel.load(out, device)], parser), dev)
    _write_records(out, fitting, scores, left_out)
    (out / _CHECKPOINT).unlink()
    say(
        f"Kept epoch {fitting.best.number}. Dev entities: {scores.entities[ALL]}; "
        f"relations: {scores.relations[ALL]}"
    )
    say(f"Mine with it: jre mine INPUT -o OUT -m {out}")
    return 0


def _names(texts: list[Annotated]) -> set[str]:
    return {name for text in texts for _, name in text.links()}


def _check_folder(out: Path) -> None:
    if out.is_file():
        raise UsageError(f"{out} is a file: give a folder for the model")
    names = {path.name for path in out.glob("*") if not path.name.startswith(".")}
    if names - _OWN_FILES or names == {_CARD}:
        raise UsageError(f"{out} holds {min(names - _OWN_FILES or names)}: give a new folder for the model")


def _fit(fitting: Fitting, checkpoint: Path) -> JointModel:
    n_epochs = fitting.recipe.schedule.n_epochs

    def report(epoch: Epoch) -> None:
        scores = f"dev F1 {epoch.entity_f1:.1f} entities, {epoch.relation_f1:.1f} relations"
        say(
            f"epoch {epoch.number}/{n_epochs}: loss {epoch.loss:.4f}, {scores}"
            + " (best)" * (epoch is fitting.best)
        )

    with new_bar() as bar:
        task = bar.add_task("Training", total=1, rate="")
        return fitting.run(checkpoint, lambda done: bar.update(task, completed=done), report)


def _write_records(out: Path, fitting: Fitting, scores: Evaluation, left_out: Counter[str]) -> None:
    record = {
        "fingerprint": fitting.fingerprint,
        "recipe": fitting.recipe.model_dump(),
        "epochs": [vars(epoch) for epoch in fitting.epochs],
        "best_epoch": fitting.best.number,
        "not_learned_from": dict(left_out),
        "dev": scores.as_json(),
    }
    (out / _RECORD).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
    (out / _CARD).write_text(
        f"# {fitting.name}\n\nTrained by `jre train` on {len(fitting.train):,} texts. "
        f"`{_RECORD}` has the recipe.\n\n"
        f"Strict scores on the {len(fitting.dev):,} dev texts, which also chose the epoch:\n\n"
        f"- Entities: {scores.entities[ALL]}\n- Relations: {scores.relations[ALL]}\n",
        "utf-8",
    )
