"""Mined batches that wait to be published. They are what an interrupted run resumes from."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import pyarrow as pa

from pipelines.dataset.rows import Row
from pipelines.dataset.schema import STAGED, from_parquet, to_parquet
from pipelines.records import Rejection
from pipelines.sources.inputs import Input
from pipelines.storage import Folder
from pipelines.version import code_digest

STAGED_FOLDER = "_state/staged"
_EXTENT = "extent.json"


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def staging_of_source(out: Folder, source: str) -> Folder:
    return out / STAGED_FOLDER / _digest(source)


@dataclass(frozen=True)
class Extent:
    n_batches: int
    n_records: int


@dataclass(frozen=True)
class Staging:
    """The batches of one content of one input, under one set of settings."""

    folder: Folder

    @classmethod
    def of(cls, out: Folder, file: Input, identity: Mapping[str, str]) -> "Staging":
        # Another release may cut batches elsewhere, so its leftovers can't be completed.
        version = _digest(file.md5 or file.stamp, identity, code_digest())
        return cls(staging_of_source(out, file.source) / version)

    def finished_batches(self) -> set[int]:
        return {int(name.partition(".")[0]) for name in self.folder.entries() if name.endswith(".parquet")}

    def write_batch(self, index: int, bundles: Sequence[Row], rejections: Sequence[Rejection]) -> None:
        if rejections:
            self.folder.write(f"{index}.rejected", json.dumps([asdict(r) for r in rejections]).encode())
        self.folder.write(f"{index}.parquet", to_parquet(pa.Table.from_pylist(bundles, STAGED)))

    def write_extent(self, extent: Extent) -> None:
        self.folder.write(_EXTENT, json.dumps(asdict(extent)).encode())

    def completed(self) -> Extent | None:
        """The input's extent, once it has been read to its end and every batch is here."""
        if (content := self.folder.read(_EXTENT)) is None:
            return None
        extent = Extent(**json.loads(content))
        return extent if len(self.finished_batches()) == extent.n_batches else None

    def batches(self) -> Iterator[pa.Table]:
        for index in sorted(self.finished_batches()):
            yield from_parquet(self.folder.read(f"{index}.parquet"), STAGED)

    def rejections(self) -> list[Rejection]:
        names = [name for name in self.folder.entries() if name.endswith(".rejected")]
        names.sort(key=lambda name: int(name.partition(".")[0]))
        return [Rejection(**row) for name in names for row in json.loads(self.folder.read(name) or b"[]")]
