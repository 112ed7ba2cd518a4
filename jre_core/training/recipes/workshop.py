"""What the recipes share: a folder of finished stages to resume from, and the screen stage."""

import logging
import pickle
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated
from jre_core.training.calibration import calibrate, choose_threshold
from jre_core.training.recipes.abstracts import sample_abstracts
from jre_core.training.screening import set_screen_threshold, train_screen

T = TypeVar("T")
logger = logging.getLogger(__name__)

_SCREEN_RECALL = 0.996


@dataclass(frozen=True)
class Workshop:
    """Scratch space of the person who runs a recipe. Nothing in it ships or is shared."""

    folder: Path

    def _stage(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            logger.info("building %s", path)
            self.folder.mkdir(parents=True, exist_ok=True)
            write(temporary := path.with_suffix(".tmp"))
            temporary.replace(path)
        return path

    def cached(self, name: str, build: Callable[[], T]) -> T:
        path = self._stage(f"{name}.pickle", lambda target: target.write_bytes(pickle.dumps(build())))
        return pickle.loads(path.read_bytes())

    def trained(self, name: str, model: JointModel, train: Callable[[JointModel], None]) -> JointModel:
        def write(target: Path) -> None:
            train(model)
            torch.save(model.state_dict(), target)

        model.load_state_dict(torch.load(self._stage(f"{name}.pt", write), weights_only=True))
        return model.eval()


def add_screen(
    model: JointModel,
    data: Path,
    work: Workshop,
    parser: Parser,
    *,
    counts: Mapping[str, int],
    also: Sequence[Passage],
    held_out: Set[str],
) -> list[Passage]:
    """Returns the fifth of the abstracts that the screen never trains on, to set its cut-off."""
    passages = [passage for _, passage in sample_abstracts(data, counts, held_out=held_out, seed=1)]
    training = [passage for index, passage in enumerate(passages) if index % 5]
    work.trained("screened", model, lambda model: train_screen(model, [*training, *also], parser))
    return passages[::5]


def set_thresholds(
    model: JointModel, dev: Sequence[Annotated], unseen: Sequence[Passage], parser: Parser
) -> None:
    calibrate(model, dev, parser)
    choose_threshold(model, dev, parser)
    set_screen_threshold(model, unseen, parser, recall=_SCREEN_RECALL)
