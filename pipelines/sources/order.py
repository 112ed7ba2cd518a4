"""Which of two inputs is the later. It follows from their names, never from when they were given."""

import hashlib
import re
from typing import NamedTuple

FETCHED = "_state/fetched"
_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4,})[\w-]*\.xml(?:\.gz)?")


class NlmNumber(NamedTuple):
    year: int
    number: int


def nlm_number(source: str) -> NlmNumber | None:
    match = _NLM_NAME.fullmatch(source)
    return NlmNumber(int(match[1]), int(match[2])) if match else None


def file_name(uri: str) -> str:
    return (uri.partition("?")[0] if uri.startswith("http") else uri).rpartition("/")[2]


def source_name(uri: str) -> str:
    """An input's identity. NLM's files, and those fetched for a dataset, go by name wherever they lie."""
    name = file_name(uri)
    if nlm_number(name) or uri.endswith(f"/{FETCHED}/{name}"):
        return name
    if not uri.startswith(("http://", "https://")):
        return uri.encode(errors="backslashreplace").decode()  # a path need not be UTF-8
    # Passwords and signed queries must not reach logs or tables.
    address, _, query = re.sub(r"(?<=://)[^/@]*@", "", uri, count=1).partition("?")
    return f"{address}?{hashlib.sha256(query.encode()).hexdigest()[:8]}" if query else address


def source_order(source: str) -> tuple[bool, list[str | int], str]:
    """By name, with numbers compared as numbers; NLM's numbered files come after all others."""
    name = file_name(source).lower().removeprefix("pubmed" if nlm_number(source) else "")
    name = name.removeprefix("medline" if nlm_number(source) else "")
    parts = re.split(r"([0-9]+)", name)
    natural: list[str | int] = [int(part) if index % 2 else part for index, part in enumerate(parts)]
    return nlm_number(source) is not None, natural, source
