"""The docs page that sets the runs' results beside the paper's."""

from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from pathlib import Path
from statistics import mean, stdev, variance
from string import Template
from typing import Any

from jre_core.training.paper import published
from jre_core.training.paper.runs import N_FOLDS, SEEDS, VARIANTS, Run
from jre_core.training.recipe import PAPER

_TASKS = {"ade": "ADE", "bb": "BB"}
_KINDS = ("entities", "relations")
_MEASURES = ("precision", "recall", "f1")
_NO_SCORE = dict.fromkeys(_MEASURES, 0.0)
# Each claim says that the first variant beats the second.
_CLAIMS = [
    ("Characters help entities", "entities", "+char", "word"),
    ("POS tags help entities", "entities", "+pos", "word"),
    ("The previous label helps entities", "entities", "+label", "word"),
    ("All features together help entities", "entities", "all", "word"),
    ("Dependency types help relations", "relations", "+dep", "word"),
    ("Entity representations help relations", "relations", "+entity", "word"),
    ("All features together help relations", "relations", "all", "word"),
    ("Joint beats pipeline on entities", "entities", "word", "pipeline"),
    ("Joint beats pipeline on relations", "relations", "word", "pipeline"),
]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _triple(values: Iterable[float]) -> str:
    return " / ".join(f"{value:.1f}" for value in values)


def _summary(scores: Sequence[Mapping[str, float]]) -> str:
    """Mean precision, recall and F1, with F1's standard deviation over several runs."""
    spread = f" ± {stdev(score['f1'] for score in scores):.1f}" if len(scores) > 1 else ""
    return _triple(mean(score[measure] for score in scores) for measure in _MEASURES) + spread


class Page:
    def __init__(self, results: Mapping[Run, Any]) -> None:
        self._results = results

    def _runs(self, task: str, variant: str = "all") -> list[Any]:
        runs = (Run(task, variant, seed=seed) for seed in SEEDS)
        return [self._results[run] for run in runs if run in self._results]

    def _dev(self, task: str, variant: str, kind: str) -> list[dict[str, float]]:
        return [result["dev"][kind]["all"] for result in self._runs(task, variant)]

    def _folds(self) -> str:
        folds = [self._results[Run("ade", fold=fold)]["test"] for fold in range(N_FOLDS)]
        rows = [
            [str(number), *(_summary([fold[k]["all"]]) for k in _KINDS)] for number, fold in enumerate(folds)
        ]
        rows.append(["**Mean**", *(f"**{_summary([fold[k]['all'] for fold in folds])}**" for k in _KINDS)])
        rows.append(["Paper", *(_triple(published.TABLE_3[kind]) for kind in _KINDS)])
        return _table(["Fold", "Entities", "Relations"], rows)

    def _biotope(self) -> str:
        def ours(kind: str, group: str) -> list[str]:
            splits = ([result[split][kind] for result in self._runs("bb")] for split in ("dev", "whole dev"))
            return [_summary([scores.get(group, _NO_SCORE) for scores in split]) for split in splits]

        rows = [
            [k.title(), *ours(k, "all"), _triple(published.ABLATIONS["bb"][k]["all"]), ""] for k in _KINDS
        ]
        rows[1][-1] = str(published.TABLE_4["all"])
        for name, f1 in list(published.TABLE_4.items())[1:]:
            group = f"Lives_In: Bacteria → {name}" if name.istitle() else name
            rows.append([f"Relations: {name}", *ours("relations", group), "", str(f1)])
        overlap = (
            _summary([result[split]["overlap"] for result in self._runs("bb")])
            for split in ("dev", "whole dev")
        )
        rows.append(["Relations: partial credit", *overlap, "", ""])
        return _table(
            ["", "Ours, nested left out", "Ours, every label", "Paper, dev", "Paper, test F1"], rows
        )

    def _ablations(self, cases: Sequence[tuple[str, str, str]]) -> str:
        def cells(task: str, kind: str, variant: str) -> tuple[str, str]:
            return _summary(self._dev(task, variant, kind)), _triple(published.ABLATIONS[task][kind][variant])

        rows = (
            [name, *(cell for task in _TASKS for cell in cells(task, kind, v))] for name, kind, v in cases
        )
        return _table(["", "ADE, ours", "ADE, paper", "BB, ours", "BB, paper"], rows)

    def _errors(self, key: str) -> str:
        columns: list[Sequence[float]] = []
        for task in _TASKS:
            by_run = [[kind["count"] for kind in result["dev"][key].values()] for result in self._runs(task)]
            counts = list(map(sum, zip(*by_run, strict=True)))
            columns += [[100 * count / max(1, sum(counts)) for count in counts], published.ERRORS[key][task]]
        kinds = self._runs("ade")[0]["dev"][key]
        rows = (
            [kind, *(f"{share:.1f}" for share in shares)]
            for kind, *shares in zip(kinds, *columns, strict=True)
        )
        return _table(["% of errors", "ADE, ours", "ADE, paper", "BB, ours", "BB, paper"], rows)

    def _baselines(self) -> str:
        rows = []
        for task, title in _TASKS.items():
            for method, figures in published.TABLE_11[task].items():
                rows.append(
                    [
                        title,
                        method,
                        _summary([result[method] for result in self._runs(task)]),
                        _triple(figures),
                    ]
                )
            whole = self._dev(task, "all", "relations"), published.ABLATIONS[task]["relations"]["all"]
            rows.append([title, "the whole model", _summary(whole[0]), _triple(whole[1])])
        return _table(["Task", "Method", "Ours", "Paper"], rows)

    def _verdict(self, task: str, kind: str, better: str, worse: str) -> str:
        f1 = {variant: [score["f1"] for score in self._dev(task, variant, kind)] for variant in VARIANTS}
        seed_variance = mean(variance(scores) for scores in f1.values() if len(scores) > 1)
        noise = 2 * sqrt(seed_variance * (1 / len(f1[better]) + 1 / len(f1[worse])))
        gain = mean(f1[better]) - mean(f1[worse])
        figures = published.ABLATIONS[task][kind]
        verdict = "within noise" if abs(gain) <= noise else "**holds**" if gain > 0 else "**reversed**"
        return f"{gain:+.1f} ± {noise:.1f} (paper {figures[better][2] - figures[worse][2]:+.1f}): {verdict}"

    def render(self) -> str:
        def variants(kind: str, *names: str) -> list[tuple[str, str, str]]:
            return [(name, kind, name) for name in names]

        joint = [
            (f"{name}, {kind}", kind, v)
            for kind in _KINDS
            for name, v in [("pipeline", "pipeline"), ("joint", "word")]
        ]
        claims = ([claim, *(self._verdict(task, *case) for task in _TASKS)] for claim, *case in _CLAIMS)
        return Template(Path(__file__).with_name("page.md").read_text("utf-8")).substitute(
            table_3=self._folds(),
            table_4=self._biotope(),
            table_6=self._ablations(variants("entities", "word", "+char", "+pos", "+label", "all")),
            table_7=self._ablations(variants("relations", "word", "+dep", "+entity", "all")),
            table_8=self._ablations(joint),
            table_9=self._errors("entity_errors"),
            table_10=self._errors("relation_errors"),
            table_11=self._baselines(),
            claims=_table(["The paper's conclusion", "ADE", "BB"], claims),
            slowest_fold=round(max(self._results[Run("ade", fold=n)]["seconds"] for n in range(N_FOLDS))),
            minutes=f"{sum(result['seconds'] for result in self._results.values()) / 60:.0f}",
            n_runs=len(self._results),
            n_epochs=PAPER.schedule.n_epochs,
            batch_tokens=PAPER.schedule.batch_tokens,
            dropout=PAPER.dropout,
        )
