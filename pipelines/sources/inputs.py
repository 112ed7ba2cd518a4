"""Turning the command's arguments into a list of files."""

import glob
import hashlib
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from pipelines.errors import UsageError
from pipelines.sources.downloads import head
from pipelines.sources.order import file_name, source_name
from pipelines.storage import Folder, absolute, is_url

# What lies beside the data in mirrors and export folders.
_SIDECAR = re.compile(r"^[._]|^(readme|licen[cs]e)\b|\.(md5|sha\d+|md|html?|dtd|ent|mod)$", re.IGNORECASE)
TYPICAL_SIZE = 30_000_000


@dataclass(frozen=True)
class Input:
    """`stamp` is cheap to get, and changes whenever the content may have. `md5` settles it."""

    uri: str
    stamp: str
    size: int = TYPICAL_SIZE
    md5: str | None = None  # a worker refuses content that doesn't match it

    @property
    def source(self) -> str:
        return source_name(self.uri)

    def with_md5(self) -> "Input":
        """Hash a local file. One that only the workers can read goes by its stamp."""
        if self.md5 or is_url(self.uri):
            return self
        try:
            return replace(self, md5=file_md5(self.uri))
        except OSError:
            return self


def file_md5(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def local_input(path: str) -> Input:
    status = os.stat(path)
    return Input(path, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", status.st_size)


def find_inputs(arguments: Sequence[str], *, out: str) -> list[Input]:
    """The files that the arguments name, each once. The output folder is never input."""
    inputs: dict[str, Input] = {}
    for argument in arguments:
        found = [file for file in expand(argument) if not file.uri.startswith(f"{out}/")]
        if not found:
            raise UsageError(f"{source_name(argument)}: no such file, or a folder with no input in it")
        for file in found:
            first = inputs.setdefault(file.source, file)
            if first.uri != file.uri and (md5 := first.with_md5().md5) and md5 != file.with_md5().md5:
                raise UsageError(f"{first.uri} and {file.uri} have one NLM name but differ: give only one")
    return list(inputs.values())


def expand(argument: str) -> Iterator[Input]:
    uri = absolute(argument)
    if uri.startswith(("http://", "https://")):
        stamp, size = head(uri)
        yield Input(uri, stamp or uuid.uuid4().hex, size or TYPICAL_SIZE)
    elif is_url(uri):
        yield from _objects(uri)
    else:
        for path in [uri] if os.path.exists(uri) else sorted(glob.glob(uri, recursive=True)):
            if os.path.isdir(path):
                yield from map(local_input, _walk(path))
            elif not os.path.isfile(path):
                raise UsageError(f"{argument} is not a regular file: save the stream to one first")
            elif path == uri or not _SIDECAR.search(file_name(path)):
                yield local_input(path)


def _walk(folder: str) -> Iterator[str]:
    for path in sorted(glob.glob(f"{glob.escape(folder)}/**", recursive=True)):
        if os.path.isfile(path) and not _is_sidecar(os.path.relpath(path, folder)):
            yield path


def _is_sidecar(relative_path: str) -> bool:
    *folders, name = relative_path.split("/")
    return bool(_SIDECAR.search(name)) or any(folder.startswith((".", "__")) for folder in folders)


def _objects(uri: str) -> Iterator[Input]:
    """Objects in a bucket, by name, by folder or by glob."""
    literal = re.split(r"[*?\[]", uri)[0]
    folder = Folder.at(uri if literal == uri else literal.rpartition("/")[0])
    info = folder.filesystem.get_file_info(folder.path())
    listed = {folder.uri: info}
    if not info.is_file:
        listed = {f"{folder.uri}/{name}": i for name, i in folder.files().items() if not _is_sidecar(name)}
    for name, info in sorted(listed.items()):
        if literal == uri or fnmatchcase(name, uri):
            yield Input(name, f"{info.size} {info.mtime_ns}", info.size)
