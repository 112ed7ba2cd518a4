"""`jre evaluate`."""

import json
from argparse import Namespace

from jre_core.training.corpora.formats import read_corpora
from jre_core.training.evaluation import Evaluation, evaluate
from jre_core.training.tasks import in_terms_of
from pipelines.cli.models import load_extractor
from pipelines.errors import UsageError
from pipelines.terminal import print_table, printable

# The corpora behind the shipped models name their types in these ways.
_ALIASES = [
    ("Adverse-Effect", "Disease"),
    ("Adverse-Effect", "adverse_effect"),
    ("Chemical", "Drug"),
    ("CID", "adverse_effect"),
    ("Microorganism", "Bacteria"),
]


def run(arguments: Namespace) -> int:
    if len(arguments.model or ()) != 1:
        raise UsageError("name one model with -m")
    texts = read_corpora(arguments.corpus).texts
    extractor = load_extractor(arguments)
    scores = evaluate(
        extractor, in_terms_of(extractor.models[0].config.task, texts, [*_ALIASES, *arguments.rename])
    )
    if arguments.json:
        print(json.dumps(scores.as_json(arguments.examples), indent=2))
    else:
        _print_scores(scores, arguments.examples)
    return 0


def _print_scores(scores: Evaluation, n_examples: int) -> None:
    overlap = {"all, with partial credit for objects": scores.overlap} if scores.overlap else {}
    for title, by_group in ("entities", scores.entities), ("relations", scores.relations | overlap):
        rows = [
            (name, f"{s.precision:.1f}", f"{s.recall:.1f}", f"{s.f1:.1f}", str(s.n_predicted), str(s.n_gold))
            for name, s in by_group.items()
        ]
        print_table((title, "P", "R", "F1", "predicted", "gold"), rows)
        print()
    for title, by_kind in (
        ("entity errors", scores.entity_errors),
        ("relation errors", scores.relation_errors),
    ):
        total = max(1, sum(map(len, by_kind.values())))
        print_table(
            (title, "count", "%"),
            [(k, str(len(v)), f"{100 * len(v) / total:.1f}") for k, v in by_kind.items()],
        )
        for kind, mistakes in by_kind.items():
            for mistake in mistakes[:n_examples]:
                print(printable(f"  {kind} | {mistake.document} | {mistake.what} | {mistake.context}"))
        print()
