"""Writing for people: messages, tables and progress bars."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rich import progress as bars
from rich.console import Console
from rich.table import Table

_STDERR = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """Users' text and file names can't send control codes to a terminal, or forge a log line."""
    return "".join(
        char if char.isprintable() else " " if char.isspace() else repr(char)[1:-1] for char in text
    )


def say(message: str) -> None:
    _STDERR.print(printable(message))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )


@contextmanager
def new_bar() -> Iterator[bars.Progress]:
    """A bar with rate and time left. Off a terminal it writes nothing."""
    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.fields[rate]}"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
        console=_STDERR,
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=120,
    )
    with bar if sys.stderr.isatty() else nullcontext():
        yield bar
