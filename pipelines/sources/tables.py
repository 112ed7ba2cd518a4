"""Files of rows: JSON Lines, JSON, CSV, TSV and Parquet."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from typing import IO

import pyarrow.parquet as pq

from pipelines.errors import InputError
from pipelines.records import Entry, Rejection
from pipelines.sources.bioc import bioc_entry
from pipelines.sources.rows import field_of, header_problem, row_entry

_DELIMITERS = "\t,;|"
_HEADER_LINES = 30
_BIOC_WRAPPERS = ("PubTator3", "documents")


def json_reader(head: bytes) -> Callable[[IO[bytes]], Iterator[Entry]]:
    """One value spread over the file opens an array, or leaves its first line unclosed."""
    first, *rest = (line.rstrip() for line in head.splitlines())
    is_one_value = first.startswith(b"[") or (
        first.endswith((b"{", b"[", b",")) and not any(line.startswith(b'{"') for line in rest)
    )
    return _read_json if is_one_value else _read_json_lines


def _read_json(stream: IO[bytes]) -> Iterator[Entry]:
    try:
        value = json.load(io.TextIOWrapper(stream, "utf-8-sig"))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"malformed JSON: {error}") from error
    for position, item in enumerate(value if isinstance(value, list) else [value], 1):
        yield from _json_entries(item, f"item {position}")


def _read_json_lines(stream: IO[bytes]) -> Iterator[Entry]:
    for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig"), 1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield Rejection(f"malformed JSON: {getattr(error, 'msg', error)}", f"line {number}")
            else:
                yield from _json_entries(value, f"line {number}")


def _json_entries(value: object, location: str) -> Iterator[Entry]:
    if not isinstance(value, dict):
        yield Rejection("it is not a JSON object", location)
    elif wrapper := next((key for key in _BIOC_WRAPPERS if isinstance(value.get(key), list)), None):
        for document in value[wrapper]:
            yield from _json_entries(document, location)
    else:
        yield bioc_entry(value, location) if "passages" in value else row_entry(value, location)


def find_header(
    lines: Iterable[str], wanted: Callable[[set[str | None]], bool]
) -> tuple[int, str, list[str]] | None:
    """The number, delimiter and cells of the first line whose fields are the wanted ones."""
    for number, line in enumerate(islice(lines, _HEADER_LINES), 1):
        splits = {
            d: next(csv.reader([line[:10_000]], delimiter=d, skipinitialspace=True), []) for d in _DELIMITERS
        }
        delimiter = max(splits, key=lambda d: sum(field_of(name) is not None for name in splits[d]))
        if wanted(set(map(field_of, splits[delimiter]))):
            return number, delimiter, splits[delimiter]
    return None


def _names_several_fields(fields: set[str | None]) -> bool:
    return len(fields - {None}) > 1


def has_header(head: bytes) -> bool:
    lines = head.decode("utf-8", "replace").splitlines()
    return find_header(lines, lambda fields: header_problem(fields) is None) is not None


def read_delimited(stream: IO[bytes]) -> Iterator[Entry]:
    csv.field_size_limit(2**30)  # the stream has its own limit
    lines = io.TextIOWrapper(stream, "utf-8-sig", newline="")
    found = find_header(lines, _names_several_fields)
    if found is None:
        raise InputError(
            f"none of its first {_HEADER_LINES} lines is a header with pmid or id, title and abstract; "
            "a list of PMIDs goes to --pmids"
        )
    header_line, delimiter, names = found
    if problem := header_problem(names):
        raise InputError(problem)
    while not names[-1].strip():
        names.pop()
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    line = header_line + 1
    try:
        for cells in rows:
            if any(cell.strip() for cell in cells[len(names) :]):
                yield Rejection(
                    f"it has {len(cells)} cells under {len(names)} columns: quote its text", f"line {line}"
                )
            elif any(cell.strip() for cell in cells) and cells[: len(names)] != names:
                yield row_entry(dict(zip_longest(names, cells[: len(names)])), f"line {line}")
            line = header_line + rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quote is unclosed or not doubled ({error})") from error


def read_parquet(file: IO[bytes], on_progress: Callable[[float], None]) -> Iterator[Entry]:
    table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    names = [name for name in table.schema_arrow.names if field_of(name)]
    if problem := header_problem(names):
        raise InputError(problem)
    rows = (row for batch in table.iter_batches(256, columns=names) for row in batch.to_pylist())
    for number, row in enumerate(rows, 1):
        on_progress(number / table.metadata.num_rows)
        if any(value is not None for value in row.values()):
            yield row_entry(row, f"row {number}")
