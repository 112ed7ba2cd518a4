"""The file behind `--pmids`: a plain list, a table with a PMID column, or a PubMed export."""

import csv
import re

import smart_open

from pipelines.errors import UsageError
from pipelines.records import parse_pmid
from pipelines.sources.rows import field_of
from pipelines.sources.tables import find_header

_MAX_CHARACTERS = 2**28
_EXPORTED = re.compile(r"^PMID[-:] *(\d+)(?: *\[.*)? *$", re.MULTILINE)
_LINK_OR_LABEL = re.compile(r"https?://pubmed\.ncbi\.nlm\.nih\.gov/|\bpmid:? *(?=\d)", re.IGNORECASE)


def read_pmids(name: str) -> list[int]:
    try:
        with smart_open.open(name, encoding="utf-8-sig") as file:
            text = file.read(_MAX_CHARACTERS + 1)
        if len(text) > _MAX_CHARACTERS:
            raise UsageError(f"{name} is larger than the limit of {_MAX_CHARACTERS >> 20} MiB")
        cells = _cells(text)
    except UnicodeDecodeError as error:
        raise UsageError(f"{name} is not UTF-8 text: save it as UTF-8") from error
    except (OSError, EOFError, csv.Error) as error:
        raise UsageError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
    pmids = set()
    for line, cell in cells:
        if (pmid := parse_pmid(cell)) is None:
            raise UsageError(f"{name}, line {line}: {cell!r:.40} is not a PMID")
        pmids.add(pmid)
    if not pmids:
        raise UsageError(f"{name} holds no PMID")
    return sorted(pmids)


def _cells(text: str) -> list[tuple[int, str]]:
    """Each would-be PMID with its line."""
    if re.search(r"(?m)^(TI  - |1\. )", text[:100_000]) and (exported := _EXPORTED.findall(text)):
        return [(0, pmid) for pmid in exported]
    lines = [f"{line}\n" for line in text.split("\n")]
    if header := find_header(lines, lambda fields: "pmid" in fields):
        number, delimiter, names = header
        column = [field_of(name) for name in names].index("pmid")
        csv.field_size_limit(_MAX_CHARACTERS)
        rows = csv.reader(lines[number:], delimiter=delimiter, skipinitialspace=delimiter != "\t")
        cells = ((number + rows.line_num, "".join(row[column : column + 1])) for row in rows)
        return [(line, cell) for line, cell in cells if cell.strip() and cell != names[column]]
    uncommented = (_LINK_OR_LABEL.sub("", line.partition("#")[0]) for line in lines)
    return [(n, cell) for n, line in enumerate(uncommented, 1) for cell in re.findall(r"[^\s,;\"'/]+", line)]
