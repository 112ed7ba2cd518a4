"""One run's work, as the submitter describes it to the workers."""

import uuid
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pipelines.dataset.merge import Merge
from pipelines.dataset.staging import Extent, Staging
from pipelines.dataset.store import RUNS
from pipelines.settings import Settings
from pipelines.sources.inputs import Input
from pipelines.storage import Folder
from pipelines.version import code_digest

_GOLDEN_RATIO = 0.6180339887498949
_SMALLEST_PIECE = 0.12


@dataclass(frozen=True)
class Piece:
    """A fraction of one input's batches, spread evenly over the file."""

    file: Input
    low: float = 0.0
    high: float = 1.0

    def owns(self, batch_index: int) -> bool:
        return self.low <= batch_index * _GOLDEN_RATIO % 1 < self.high

    @property
    def weight(self) -> float:
        return max(1, self.file.size) * (self.high - self.low)


def divide(inputs: Sequence[Input], n_shares: int) -> list[list[Piece]]:
    """Lay the inputs end to end and cut them into equal shares.

    Runners deal work out in advance, so the shares must be even. A file that straddles a cut is read
    by both sides; mining, which costs far more, is done once.
    """
    # Files of one era are alike in cost, so the eras are mixed.
    mixed = sorted(inputs, key=lambda file: (zlib.crc32(file.source.encode()), file.source))
    share_size = sum(Piece(file).weight for file in mixed) / n_shares
    shares: list[list[Piece]] = [[] for _ in range(n_shares)]
    start = 0.0
    for file in mixed:
        size = Piece(file).weight
        slack = _SMALLEST_PIECE * min(1.0, share_size / size)
        cuts = [(share * share_size - start) / size for share in range(1, n_shares)]
        edges = [0.0, *(0.0 if cut < slack else 1.0 if cut > 1 - slack else cut for cut in cuts), 1.0]
        for share, low, high in zip(shares, edges, edges[1:], strict=False):
            if low < high:
                share.append(Piece(file, low, high))
        start += size
    return shares


@dataclass(frozen=True)
class Job:
    out: Folder
    settings: Settings
    identity: Mapping[str, str]
    inputs: Sequence[Input]
    published_sources: frozenset[str] = frozenset()
    existing_files: frozenset[str] = frozenset()
    withdrawn: frozenset[str] = frozenset()  # published sources that the new ones replace
    required: frozenset[str] = frozenset()  # nothing is published until these are all mined
    rebuild: bool = False
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    code: str = field(default_factory=code_digest)

    @property
    def run_folder(self) -> Folder:
        return self.out / RUNS / self.run_id

    def staging(self, file: Input) -> Staging:
        return Staging.of(self.out, file, self.identity)

    def completed(self) -> dict[Input, Extent]:
        return {file: extent for file in self.inputs if (extent := self.staging(file).completed())}

    def merge_of(self, completed: Mapping[Input, Extent]) -> Merge | None:
        """How these inputs change the tables, or nothing if they may not be published yet."""
        sources = {file.source for file in completed}
        if not sources or not self.required <= sources:
            return None
        withdrawn = self.withdrawn | (sources & self.published_sources)
        return Merge(self.out, self.run_folder / "next", self.existing_files, withdrawn, self.rebuild)
