"""The joint model, and its folder: `model.json` beside `weights.safetensors`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from jre_core.arrays import Ints
from jre_core.errors import ModelError
from jre_core.lexicon import LEXICON_FILE, Lexicon, load_lexicon
from jre_core.model.config import ModelConfig
from jre_core.model.encoder import Encoder
from jre_core.model.entities import EntityHead
from jre_core.model.folders import CONFIG_FILE, WEIGHTS_FILE, model_id, read_config
from jre_core.model.relations import RelationHead
from jre_core.model.screen import Screen
from jre_core.model.words import Words
from jre_core.syntax.trees import Parses


class JointModel(nn.Module):
    def __init__(self, config: ModelConfig, lexicon: Lexicon, *, dropout: float = 0.0) -> None:
        super().__init__()
        self.config = config
        self.lexicon = lexicon
        self.id = config.name  # a stored model's id also holds its content hash
        sizes, task = config.architecture, config.task
        self.screen = Screen(vector_width=lexicon.width, width=sizes.screen_width)
        self.encoder = Encoder(sizes, vector_width=lexicon.width, n_tags=len(config.tags), dropout=dropout)
        width = self.encoder.width
        self.entities = EntityHead(sizes, state_width=width, n_types=len(task.entity_types))
        width = width if sizes.shares_encoder else self.encoder.word_width
        self.relations = RelationHead(
            sizes, task, state_width=width, n_labels=len(config.dependency_labels), dropout=dropout
        )
        self.checker: JointModel | None = None
        if config.checker is not None:
            self.checker = JointModel(
                config.model_copy(update={"architecture": config.checker, "checker": None}), lexicon
            )

    def add_checker(self, checker: "JointModel") -> None:
        self.checker = checker
        self.configure(checker=checker.config.architecture)

    @property
    def device(self) -> torch.device:
        return self.encoder.chars.weight.device

    def configure(self, **changes: object) -> None:
        """Change decision settings, such as thresholds."""
        self.config = self.config.model_copy(update=changes)

    @property
    def reads_tags(self) -> bool:
        return self.config.architecture.tag_width > 0

    def words(self, types: list[str]) -> Words:
        return Words.of(types, self.lexicon, affirm=self.config.detects_denial)

    def label_ids(self, parses: Parses) -> Ints:
        return _known_ids(self.config.dependency_labels, parses.label_names)[parses.labels]

    def tag_ids(self, parses: Parses | None) -> Ints | None:
        if not self.reads_tags:
            return None
        assert parses is not None, "this model reads tags, so its sentences are parsed first"
        return _known_ids(self.config.tags, parses.tag_names)[parses.tags]

    def encode(
        self, embedded: Tensor, type_ids: Ints, lengths: Ints, tags: Ints | None
    ) -> tuple[Tensor, Tensor]:
        """What the entity head reads, and what the relation head reads, as [token, width]."""
        states = self.encoder(embedded, type_ids, lengths, tags)
        if self.config.architecture.shares_encoder:
            return states, states
        return states, self.encoder.dropout(embedded[torch.as_tensor(type_ids, device=self.device)])

    def save(self, folder: Path, *, with_lexicon: bool = True) -> None:
        """Without its own lexicon, a model opens only in releases that ship the same one."""
        folder.mkdir(parents=True, exist_ok=True)
        weights = {name: weight.half().cpu() for name, weight in self.state_dict().items()}
        (folder / WEIGHTS_FILE).write_bytes(save(weights))
        (folder / CONFIG_FILE).write_text(self.config.model_dump_json(indent=2) + "\n", "utf-8")
        if with_lexicon:
            self.lexicon.save(folder / LEXICON_FILE)

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> "JointModel":
        config = read_config(folder)
        own_lexicon = folder / LEXICON_FILE
        try:
            lexicon = load_lexicon(own_lexicon) if own_lexicon.exists() else load_lexicon()
            if lexicon.digest != config.lexicon_digest:
                raise ModelError(f"{folder}: the {LEXICON_FILE} that it was trained with is missing")
            model = cls(config, lexicon)
            model.load_state_dict(load((folder / WEIGHTS_FILE).read_bytes()))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise ModelError(f"{folder}: can't read the weights: {error}") from error
        model.id = model_id(folder)
        return model.to(device).eval()


def _known_ids(known: Sequence[str], names: Sequence[str]) -> Ints:
    """Each name's place among the known ones, from 1; 0 for a name that the model never saw."""
    places = {name: index + 1 for index, name in enumerate(known)}
    return np.array([places.get(name, 0) for name in names], dtype=np.int64)
