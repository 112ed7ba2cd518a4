"""Showing a run's progress: a bar on a terminal, and one line for each file."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence

from rich import progress as bars

from pipelines.job import Piece
from pipelines.reports import Outcome, Progress
from pipelines.terminal import say


class Monitor:
    def __init__(self, shares: Sequence[Sequence[Piece]], bar: bars.Progress) -> None:
        pieces = [piece for share in shares for piece in share]
        self._awaited = Counter(piece.file.source for piece in pieces)
        self._warned: set[str] = set()
        self._first_report: float | None = None
        self._bar = bar
        self._task = self._bar.add_task("Starting", total=sum(piece.weight for piece in pieces), rate="")
        self.errors: dict[str, str] = {}

    def update(self, reports: Sequence[Progress]) -> None:
        if not reports:
            return
        self._first_report = self._first_report or time.monotonic()
        outcomes = defaultdict(list)
        for report in reports:
            for warning in sorted(set(report.warnings) - self._warned):
                self._warned.add(warning)
                say(f"warning: {warning}")
            for outcome in report.outcomes:
                outcomes[outcome.source].append(outcome)
        for source, parts in outcomes.items():
            if self._awaited.get(source) == len(parts):
                del self._awaited[source]
                self._log(source, parts)

        n_records = sum(report.n_records for report in reports)
        rate = n_records / max(1.0, time.monotonic() - self._first_report)
        self._bar.update(
            self._task,
            description="Mining" if self._awaited else "Publishing",
            completed=sum(report.weight_done for report in reports),
            rate=f"{n_records:,} records, {rate:,.0f}/s",
        )

    def _log(self, source: str, parts: list[Outcome]) -> None:
        if error := next((part.error for part in parts if part.error), None):
            self.errors[source] = error
            say(f"not mined: {source}: {error}")
        else:
            say(f"mined {source}: {sum(part.n_records for part in parts):,} records")
