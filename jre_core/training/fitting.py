"""Training a model on a corpus: the best dev epoch is kept, and a killed run resumes."""

import copy
import hashlib
import os
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from jre_core.errors import ModelError
from jre_core.extractor import Extractor
from jre_core.model.config import Task
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.annotations import Annotated
from jre_core.training.calibration import calibrate, choose_threshold
from jre_core.training.evaluation import ALL, evaluate
from jre_core.training.examples import Examples, Source, make_examples
from jre_core.training.recipe import Recipe
from jre_core.training.screening import set_screen_threshold, train_screen, with_and_without_mentions
from jre_core.training.tasks import without_nested
from jre_core.training.trainer import Trainer, new_model


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    entity_f1: float
    relation_f1: float

    @property
    def merit(self) -> float:
        return self.relation_f1 + self.entity_f1 / 4  # entities are the steadier signal on a small dev set


@dataclass
class Fitting:
    name: str
    task: Task
    recipe: Recipe
    train: Sequence[Annotated]
    dev: Sequence[Annotated]
    parser: Parser
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))

    def __post_init__(self) -> None:
        recipe = self.recipe
        self.model = new_model(
            self.name,
            self.task,
            recipe.architecture,
            self.parser,
            dropout=recipe.dropout,
            seed=recipe.schedule.seed,
            detects_denial=recipe.detects_denial,
        ).to(self.device)
        texts = list(map(without_nested, self.train)) if recipe.leaves_out_nested else self.train
        self.examples: Examples = make_examples([Source(texts)], self.model.config, self.parser)
        self.epochs: list[Epoch] = []

    @property
    def best(self) -> Epoch:
        return max(self.epochs, key=lambda epoch: epoch.merit)

    @property
    def fingerprint(self) -> str:
        """Of everything that decides the result, so that only the same run resumes."""
        examples = self.examples
        digest = hashlib.sha256((self.recipe.model_dump_json() + self.task.model_dump_json()).encode())
        for text in *self.train, *self.dev:
            digest.update(f"{text.passage} {len(text.entities)} {len(text.links())}".encode())
        for array in examples.labels, examples.classes, examples.pair_weights:
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def run(
        self,
        checkpoint: Path | None = None,
        on_step: Callable[[float], None] = lambda _: None,
        on_epoch: Callable[[Epoch], None] = lambda _: None,
    ) -> JointModel:
        model, schedule = self.model, self.recipe.schedule
        trainer = Trainer(model, self.examples, schedule)
        best_weights = model.state_dict()
        if checkpoint is not None and checkpoint.exists():
            best_weights = self._resume(checkpoint, trainer)
        for number in range(len(self.epochs), schedule.n_epochs):
            loss = trainer.run_epoch(number, on_step)
            scores = evaluate(Extractor([model], self.parser, screened=False), self.dev)
            self.epochs.append(Epoch(number + 1, loss, scores.entities[ALL].f1, scores.relations[ALL].f1))
            if self.best is self.epochs[-1]:
                best_weights = copy.deepcopy(model.state_dict())
            if checkpoint is not None:
                self._save(checkpoint, trainer, best_weights)
            on_epoch(self.epochs[-1])
        model.load_state_dict(best_weights)
        model.eval()

        if self.recipe.calibrated:
            calibrate(model, self.dev, self.parser)
            choose_threshold(model, self.dev, self.parser)
        if self.recipe.screened:
            n_steps = min(2000, 200 + len(self.examples.shares) // 5)
            train_screen(
                model, with_and_without_mentions(self.train), self.parser, n_steps=n_steps, seed=schedule.seed
            )
            set_screen_threshold(model, [text.passage for text in self.dev], self.parser, recall=0.995)
        return model

    def _save(self, checkpoint: Path, trainer: Trainer, best_weights: dict[str, Any]) -> None:
        state = {
            "fingerprint": self.fingerprint,
            "epochs": [vars(epoch) for epoch in self.epochs],
            "weights": self.model.state_dict(),
            "best_weights": best_weights,
            "optimizer": trainer.optimizer.state_dict(),
        }
        with open(temporary := checkpoint.with_suffix(".tmp"), "wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(checkpoint)

    def can_resume_from(self, checkpoint: Path) -> bool:
        try:
            return bool(
                torch.load(checkpoint, weights_only=True, map_location="cpu")["fingerprint"]
                == self.fingerprint
            )
        except (OSError, RuntimeError, EOFError, KeyError, pickle.UnpicklingError):
            return False

    def _resume(self, checkpoint: Path, trainer: Trainer) -> dict[str, Any]:
        if not self.can_resume_from(checkpoint):
            raise ModelError(
                f"{checkpoint} is damaged, or from other data or settings: add --overwrite to start again"
            )
        state = torch.load(checkpoint, weights_only=True, map_location=self.device)
        self.model.load_state_dict(state["weights"])
        trainer.optimizer.load_state_dict(state["optimizer"])
        self.epochs = [Epoch(**epoch) for epoch in state["epochs"]]
        return dict(state["best_weights"])
