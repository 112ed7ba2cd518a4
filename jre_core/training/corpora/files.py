"""What the corpus readers share: reading text, and checking offsets against it."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from smart_open import open as open_file

from jre_core.errors import CorpusError
from jre_core.training.annotations import Entity

MAX_CORPUS_CHARACTERS = 200_000_000


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Turn a failure to read a file into an error that names it."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise CorpusError(f"{name}: not UTF-8 text: save it as UTF-8") from error
    except (OSError, EOFError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise CorpusError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def check_size(name: object, size: int) -> None:
    if size > MAX_CORPUS_CHARACTERS:
        raise CorpusError(f"{name}: over the limit of {MAX_CORPUS_CHARACTERS:,} characters for a corpus")


def read_text(path: Path) -> str:
    with naming(path), open_file(path, encoding="utf-8-sig") as file:
        text: str = file.read(MAX_CORPUS_CHARACTERS + 1)
    check_size(path, len(text))
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that aren't blank. Only a newline ends one: abstracts hold Unicode's other breaks."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, line.rstrip("\r")


def check_offsets(where: str, text: str, entity: Entity, written: str) -> None:
    """Corpora differ from their own text in spaces and quotes, so those don't count."""
    spans = entity.fragments or ((entity.start, entity.end),)
    found = " ".join(text[start:end] for start, end in spans)
    in_range = all(0 <= start < end <= len(text) for start, end in spans)
    if not in_range or _bare(found) != _bare(written):
        hint = "; its text has Windows line ends, which count as two characters" * ("\r\n" in text)
        raise CorpusError(
            f"{where}: offsets {entity.start}-{entity.end} hold {found!r:.60}, not {written!r:.60}{hint}"
        )


def _bare(text: str) -> str:
    return "".join(text.replace('"', " ").split())
