"""A plain text file: one record, named after the file."""

import io
import re
from collections.abc import Iterator
from typing import IO

from jre_core.text.passage import Passage
from pipelines.errors import InputError
from pipelines.records import Entry, Record


def read_prose(stream: IO[bytes], source: str) -> Iterator[Entry]:
    text = io.TextIOWrapper(stream, "utf-8-sig").read()
    if "\0" in text:
        raise InputError("not UTF-8 text (it holds zero bytes): save it as UTF-8")
    if re.fullmatch(r"(?i:\s*pmids?:?)?[\d\s,;]+", text):
        raise InputError("it holds only numbers: a list of PMIDs goes to --pmids")
    yield Record(source, None, Passage(text.rstrip()))
