"""How workers tell the submitter where they stand: small files in the run's folder.

Beam's local runner has no live metrics, and this works the same way on every runner.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel

from jre_core.errors import JreError
from pipelines.storage import Folder

_FATAL = "fatal.txt"
Report = TypeVar("Report", bound=BaseModel)


class Outcome(BaseModel):
    source: str
    n_records: int = 0
    error: str | None = None


class Progress(BaseModel):
    """One share of the mining."""

    worker: str
    weight_done: float = 0.0
    n_records: int = 0
    outcomes: list[Outcome] = []
    warnings: list[str] = []


class Merged(BaseModel):
    """One share of the merging, with the totals of the mining before it."""

    sources: list[str]
    n_rows: dict[str, int]
    totals: dict[str, float]
    seconds: float


def write_report(run_folder: Folder, share: int, report: BaseModel) -> None:
    run_folder.write(
        f"{type(report).__name__}/{share}.json", report.model_dump_json().encode(), durable=False
    )


def read_reports(run_folder: Folder, kind: type[Report]) -> list[Report]:
    folder = run_folder / kind.__name__
    contents = (folder.read(name) for name in sorted(folder.entries()) if name.endswith(".json"))
    return [kind.model_validate_json(content) for content in contents if content]


@contextmanager
def reporting_fatal(run_folder: Folder) -> Iterator[None]:
    """Pass on an error that no retry can mend, so that the submitter stops the job at once."""
    try:
        yield
    except JreError as error:
        run_folder.write(_FATAL, str(error).encode(), durable=False)
        raise


def read_fatal(run_folder: Folder) -> str | None:
    return (run_folder.read(_FATAL) or b"").decode() or None
