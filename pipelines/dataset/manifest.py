"""`_state/manifest.json`: the settings and inputs that the tables were built from."""

import json

from pydantic import BaseModel, ValidationError

from pipelines.dataset.schema import FORMAT_VERSION
from pipelines.errors import RunError, UsageError
from pipelines.records import Rejection
from pipelines.sources.inputs import Input
from pipelines.storage import Folder

MANIFEST = "_state/manifest.json"


class MinedInput(BaseModel):
    stamp: str
    md5: str | None
    n_records: int
    n_rejected: int


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    settings: dict[str, str] = {}
    inputs: dict[str, MinedInput] = {}
    failures: dict[str, list[Rejection]] = {}  # what is tried again next time, by source
    n_rows: dict[str, int] = {}  # by file

    @classmethod
    def read(cls, out: Folder) -> "Manifest | None":
        if (content := out.read(MANIFEST)) is None:
            return None
        try:
            if json.loads(content)["format_version"] > FORMAT_VERSION:
                raise UsageError(f"{out.uri} was written by a newer release: upgrade jre")
            return cls.model_validate_json(content)
        except (ValidationError, ValueError, KeyError, TypeError) as error:
            raise RunError(
                f"{out.uri}/{MANIFEST} is damaged: restore it, or mine into a new folder"
            ) from error

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def has_stamp_of(self, file: Input) -> bool:
        known = self.inputs.get(file.source)
        return known is not None and known.stamp == file.stamp != ""

    def table_size(self, table: str) -> int:
        return sum(n for name, n in self.n_rows.items() if name.startswith(f"{table}/"))
