"""Local folders, S3 and Google Cloud Storage behind one small interface."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote, urlsplit

import pyarrow as pa
from pyarrow import fs

from pipelines.errors import UsageError

_OBJECT_STORES = ("s3://", "gs://")


def is_url(name: str) -> bool:
    return "://" in name and not name.startswith("file://")


def absolute(name: str) -> str:
    """A URL as it is; a path in the one spelling that identifies it from any folder."""
    if is_url(name):
        return name
    path = unquote(urlsplit(name).path) if name.startswith("file://") else name
    return os.path.abspath(os.path.expanduser(path))


@cache
def _filesystem(scheme: str) -> fs.FileSystem:
    if scheme == "s3":
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        return fs.S3FileSystem(endpoint_override=endpoint)
    return fs.GcsFileSystem() if scheme == "gs" else fs.LocalFileSystem()


@dataclass(frozen=True)
class Folder:
    """Names are relative to the folder, with forward slashes."""

    uri: str

    @classmethod
    def at(cls, name: str) -> "Folder":
        if is_url(name) and not name.startswith(_OBJECT_STORES):
            raise UsageError(f"{name} must be a local folder, or start with s3:// or gs://")
        return cls(absolute(name).rstrip("/") or "/")

    @property
    def is_local(self) -> bool:
        return not is_url(self.uri)

    @property
    def filesystem(self) -> fs.FileSystem:
        return _filesystem("" if self.is_local else self.uri.partition(":")[0])

    def path(self, name: str = "") -> str:
        root = self.uri if self.is_local else self.uri.partition("://")[2]
        return f"{root}/{name}" if name else root

    def __truediv__(self, name: str) -> "Folder":
        return Folder(f"{self.uri}/{name}")

    def exists(self, name: str = "") -> bool:
        return bool(self.filesystem.get_file_info(self.path(name)).type != fs.FileType.NotFound)

    def entries(self, *, recursive: bool = False) -> dict[str, fs.FileInfo]:
        selector = fs.FileSelector(self.path(), allow_not_found=True, recursive=recursive)
        prefix = len(self.path().rstrip("/")) + 1
        return {info.path[prefix:]: info for info in self.filesystem.get_file_info(selector)}

    def files(self) -> dict[str, fs.FileInfo]:
        """Every file, at any depth."""
        return {name: info for name, info in self.entries(recursive=True).items() if info.is_file}

    def open(self, name: str) -> pa.NativeFile:
        return self.filesystem.open_input_file(self.path(name))

    def read(self, name: str) -> bytes | None:
        try:
            with self.filesystem.open_input_stream(self.path(name), compression=None) as file:
                return bytes(file.read())
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes | pa.Buffer, *, durable: bool = True) -> None:
        """The file appears whole or not at all, and if `durable` its content is on disk first."""
        if not self.is_local:
            with self.filesystem.open_output_stream(self.path(name), compression=None) as upload:
                upload.write(content)
            return
        folder = os.path.dirname(self.path(name))
        os.makedirs(folder, exist_ok=True)
        with _temporary_name(folder) as temporary:
            with open(temporary, "wb") as file:
                file.write(content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            os.replace(temporary, self.path(name))

    def move(self, name: str, new_name: str) -> None:
        if self.is_local:
            os.makedirs(os.path.dirname(self.path(new_name)), exist_ok=True)
        self.filesystem.move(self.path(name), self.path(new_name))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(self.path(name))

    def delete_tree(self) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_dir(self.path())


@contextmanager
def _temporary_name(folder: str) -> Iterator[str]:
    path = os.path.join(folder, f".{uuid.uuid4().hex}.tmp")
    try:
        yield path
    except OSError as error:  # a full disk's error names no place
        raise OSError(error.errno, error.strerror, folder) from error
    finally:
        with suppress(FileNotFoundError):
            os.remove(path)
