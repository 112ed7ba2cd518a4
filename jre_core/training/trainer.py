"""Trains the encoder and both heads together."""

import logging
from collections import defaultdict
from collections.abc import Callable

import torch

from jre_core.lexicon import load_lexicon
from jre_core.model.config import Architecture, ModelConfig, Task
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.batches import Batches
from jre_core.training.examples import Examples
from jre_core.training.fast_math import fast_training_math
from jre_core.training.schedule import Schedule

logger = logging.getLogger(__name__)


def new_model(
    name: str,
    task: Task,
    architecture: Architecture,
    parser: Parser,
    *,
    dropout: float,
    seed: int = 0,
    detects_denial: bool = True,
) -> JointModel:
    lexicon = load_lexicon()
    config = ModelConfig(
        name=name,
        task=task,
        architecture=architecture,
        lexicon_digest=lexicon.digest,
        dependency_labels=tuple(parser.label_names),
        tags=tuple(parser.tag_names) if architecture.tag_width else (),
        detects_denial=detects_denial,
    )
    torch.manual_seed(seed)
    return JointModel(config, lexicon, dropout=dropout)


class Trainer:
    def __init__(self, model: JointModel, examples: Examples, schedule: Schedule) -> None:
        self._model, self._schedule = model, schedule
        self._batches = Batches(model, examples, schedule)
        by_rate = defaultdict(list)
        for name, parameter in model.named_parameters():
            by_rate[schedule.pretrained_rate if ".pretrained." in name else schedule.learning_rate].append(
                parameter
            )
        groups = [{"params": parameters, "lr": rate, "peak": rate} for rate, parameters in by_rate.items()]
        self.optimizer: torch.optim.Optimizer
        if schedule.optimizer == "adagrad":
            self.optimizer = torch.optim.Adagrad(groups, weight_decay=schedule.weight_decay, foreach=True)
        else:
            self.optimizer = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)

    def run_epoch(self, epoch: int, on_step: Callable[[float], None] = lambda _: None) -> float:
        """Returns the mean loss. `on_step` gets the share of all the training that is done."""
        groups = list(self._batches.draw_epoch(epoch))
        total = 0.0
        self._model.train()
        with fast_training_math(self._model.device):
            for step, group in enumerate(groups):
                progress = (epoch + step / len(groups)) / self._schedule.n_epochs
                if self._schedule.optimizer == "adamw":
                    for parameters in self.optimizer.param_groups:
                        parameters["lr"] = parameters["peak"] * min(
                            0.05 + progress / 0.03, 1.0, 1.4 * (1 - progress)
                        )
                for loss in self._batches.losses(group):
                    self.optimizer.zero_grad()
                    torch.autograd.backward(loss)
                    torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0, foreach=True)
                    self.optimizer.step()
                    total += loss.item()
                on_step(progress)
        self._model.eval()
        return total / max(1, len(groups))


def train(model: JointModel, examples: Examples, schedule: Schedule) -> None:
    trainer = Trainer(model, examples, schedule)
    for epoch in range(schedule.n_epochs):
        logger.info("epoch %d of %d: loss %.4f", epoch + 1, schedule.n_epochs, trainer.run_epoch(epoch))
