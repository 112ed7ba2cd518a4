"""Streaming XML in flat memory, with no access to the network or to other files."""

import io
from collections.abc import Iterator, Sequence
from typing import IO, Any

from lxml import etree

from pipelines.errors import InputError

Element = etree._Element

# Without `huge_tree`, libxml2 also refuses nesting past 256 levels and runaway entity expansion.
_SAFE: dict[str, Any] = {
    "load_dtd": False,
    "no_network": True,
    "resolve_entities": "internal",
    "huge_tree": False,
}


def root_tag(start: bytes) -> str:
    """The first element's name, from the start of a document that may not be well-formed."""
    for _, element in etree.iterparse(io.BytesIO(start), events=("start",), recover=True, **_SAFE):
        return str(element.tag)
    raise InputError("malformed XML: no root element")


def parse_xml(content: bytes) -> Element:
    return etree.fromstring(content, etree.XMLParser(**_SAFE))


def outermost_elements(stream: IO[bytes], tags: Sequence[str]) -> Iterator[Element]:
    """The outermost elements with one of these tags. Each is freed after its turn."""
    for _, element in etree.iterparse(stream, tag=tags, remove_comments=True, remove_pis=True, **_SAFE):
        if next(element.iterancestors(*tags), None) is None:
            yield element
            element.clear()
            while (parent := element.getparent()) is not None and element.getprevious() is not None:
                del parent[0]


def text_of(element: Element | None) -> str:
    """All the text, in order, through any inline markup."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""
