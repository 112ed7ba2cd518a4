"""Fetching remote files, with retries."""

import os
import re
from collections.abc import Callable
from http.client import HTTPException
from typing import IO, Any, TypeVar
from urllib.error import HTTPError

import requests
import smart_open
import urllib3
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from pipelines.errors import InputError

T = TypeVar("T")

N_ATTEMPTS = 5
TIMEOUT_SECONDS = 60
MAX_DOWNLOAD_BYTES = 20 * 2**30
_FIRST_WAIT_VARIABLE = "JRE_RETRY_SECONDS"


class TransientError(InputError):
    """A reply that was wrong in a way that the next one may not be."""


_NETWORK_ERRORS = (OSError, HTTPException, urllib3.exceptions.HTTPError, TransientError)


def with_retries(attempt: Callable[[], T]) -> T:
    """Retry with doubling waits. What still fails becomes an `InputError` that quotes no URL."""
    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=stop_after_attempt(N_ATTEMPTS),
        wait=wait_exponential(float(os.environ.get(_FIRST_WAIT_VARIABLE, 1))),
        reraise=True,
    )
    try:
        return retrying(attempt)
    except _NETWORK_ERRORS as error:
        tries = f" ({N_ATTEMPTS} attempts)" if _is_transient(error) else ""
        raise InputError(_describe(error) + tries) from None


def _http_status(error: BaseException) -> int | None:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code
    return error.code if isinstance(error, HTTPError) else None


def _is_transient(error: BaseException) -> bool:
    if (status := _http_status(error)) is not None:
        return status >= 500 or status in (408, 429)
    return isinstance(error, _NETWORK_ERRORS) and not isinstance(error, FileNotFoundError | PermissionError)


def _describe(error: BaseException) -> str:
    if (status := _http_status(error)) is not None:
        return f"the server answered HTTP {status}"
    if isinstance(error, requests.RequestException):  # its message repeats the URL, with any token
        return f"the connection failed: {type(error).__name__}"
    return str(error) or type(error).__name__


def open_uri(uri: str) -> IO[bytes]:
    """The raw bytes of a path or URL."""
    options: dict[str, Any] = {"timeout": TIMEOUT_SECONDS} if uri.startswith("http") else {}
    try:
        stream: IO[bytes] = smart_open.open(uri, "rb", compression="disable", transport_params=options)
    except ImportError as error:
        extra = uri.partition(":")[0]
        raise InputError(f"reading {extra}:// needs jre's `{extra}` extra installed") from error
    return stream


def fetch(uri: str, limit: int = 64 * 2**20) -> bytes:
    """A small file, such as a listing or a checksum."""

    def attempt() -> bytes:
        with open_uri(uri) as stream:
            return stream.read(limit)

    return with_retries(attempt)


def download(uri: str, target: IO[bytes]) -> None:
    """One attempt to replace the content of `target`."""
    target.seek(0)
    target.truncate()
    with open_uri(uri) as stream:
        while chunk := stream.read(2**20):
            if target.tell() > MAX_DOWNLOAD_BYTES:
                raise InputError(f"larger than the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB for one download")
            target.write(chunk)
    target.seek(0)


def published_md5(uri: str) -> str:
    try:
        content = fetch(uri, limit=4096)
    except InputError as error:
        raise InputError(f"can't read its .md5 file: {error}") from None
    if not (match := re.search(rb"\b[0-9a-fA-F]{32}\b", content)):
        raise InputError("its .md5 file holds no checksum")
    return match[0].decode().lower()


def head(url: str) -> tuple[str | None, int | None]:
    """A stamp that changes with the content, and the size, where the server gives them."""
    try:
        reply = requests.head(url, timeout=10, allow_redirects=True)
    except requests.RequestException:
        return None, None
    validator = reply.headers.get("ETag") or reply.headers.get("Last-Modified")
    length = reply.headers.get("Content-Length", "")
    if not reply.ok:
        return None, None
    return validator and f"{length} {validator}", int(length) if length.isdigit() else None
