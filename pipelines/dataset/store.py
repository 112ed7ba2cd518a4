"""Opening a dataset for one run, and committing new files to it so that a kill loses nothing.

A run builds its files in its own `next` folder. Writing `_state/commit` decides that they count;
they are then moved into place, by this run or, after a kill, by the next.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from pipelines.dataset.lock import LOCK, locked
from pipelines.dataset.manifest import MANIFEST, Manifest
from pipelines.dataset.staging import STAGED_FOLDER, staging_of_source
from pipelines.errors import UsageError
from pipelines.storage import Folder

RUNS = "_state/runs"
_COMMIT = "_state/commit"
_HISTORY = "_state/history.jsonl"
_RUNS_REMEMBERED = 1000
_HARMLESS = (".DS_Store", "lost+found", ".gitkeep", ".keep")


def read_manifest(out: Folder) -> Manifest:
    """What `out` holds, without changing it. Any folder that isn't a dataset or empty is refused."""
    if out.is_local and out.exists() and out.filesystem.get_file_info(out.path()).is_file:
        raise UsageError(f"{out.uri} is a file: give a folder for the output")
    if manifest := Manifest.read(out):
        return manifest
    foreign = [name for name in out.entries() if name not in (*_HARMLESS, "_state")]
    foreign += [
        f"_state/{n}" for n in (out / "_state").entries() if f"_state/{n}" != LOCK and not n.endswith(".tmp")
    ]
    if foreign:
        raise UsageError(
            f"{out.uri} holds {min(foreign)} and is not a jre dataset: give a new or empty folder"
        )
    return Manifest()


def check_compatible(out: Folder, manifest: Manifest, identity: Mapping[str, str]) -> None:
    if not manifest.inputs:
        return
    changes = [
        f"{option} was {was}, and is now {identity.get(option)}"
        for option, was in manifest.settings.items()
        if identity.get(option) != was
    ]
    if changes:
        raise UsageError(
            f"{out.uri} was mined with other settings ({'; '.join(changes)}). "
            "Add --rebuild to replace its tables with those of this run, or give another folder"
        )


@dataclass
class Dataset:
    out: Folder
    manifest: Manifest
    _check_lock: Callable[[], None]

    def check_whole(self) -> None:
        folders = {name.rpartition("/")[0] for name in self.manifest.n_rows}
        present = {f"{folder}/{name}" for folder in folders for name in (self.out / folder).entries()}
        if missing := sorted(self.manifest.n_rows.keys() - present):
            raise UsageError(
                f"{self.out.uri}/{missing[0]} is gone: restore it, or add --rebuild to mine again"
            )

    def commit(self, run_id: str, manifest: Manifest, published: list[str], *, rebuilt: bool) -> None:
        (self.out / RUNS / run_id / "next").write(MANIFEST, manifest.to_json())
        self._check_lock()
        decision = {"run_id": run_id, "published": published, "rebuilt": rebuilt}
        self.out.write(_COMMIT, json.dumps(decision).encode())
        _finish_commit(self.out)
        self.manifest = manifest

    def remember(self, summary: Mapping[str, object]) -> None:
        lines = (self.out.read(_HISTORY) or b"").splitlines()[1 - _RUNS_REMEMBERED :]
        self.out.write(_HISTORY, b"\n".join([*lines, json.dumps(summary).encode(), b""]))


@contextmanager
def open_dataset(out: Folder) -> Iterator[Dataset]:
    read_manifest(out)
    with locked(out) as check_lock:
        if not out.exists(MANIFEST):
            out.write(MANIFEST, Manifest().to_json())
        _finish_commit(out)
        (out / RUNS).delete_tree()
        yield Dataset(out, read_manifest(out), check_lock)


def _finish_commit(out: Folder) -> None:
    if (content := out.read(_COMMIT)) is None:
        return
    decision = json.loads(content)
    next_folder = f"{RUNS}/{decision['run_id']}/next"
    for name in sorted((out / next_folder).files(), key=lambda name: (name == MANIFEST, name)):
        if not name.endswith(".tmp"):
            out.move(f"{next_folder}/{name}", name)
    if decision["rebuilt"]:
        (out / STAGED_FOLDER).delete_tree()
        if read_manifest(out).settings["--entities"] == "off":
            (out / "entities").delete_tree()
    for source in decision["published"]:
        staging_of_source(out, source).delete_tree()
    out.delete(_COMMIT)
