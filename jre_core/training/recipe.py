"""A recipe: a model's sizes and how it is trained. Named ones, and files that change them."""

import json
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from jre_core.errors import ModelError
from jre_core.model.config import Architecture
from jre_core.training.schedule import Rate, Schedule


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    architecture: Architecture
    schedule: Schedule
    dropout: Rate
    detects_denial: bool = True
    leaves_out_nested: bool = False
    calibrated: bool = True
    screened: bool = True

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        settings = self.model_dump()
        for key, value in changes.items():
            is_section = isinstance(settings.get(key), dict) and isinstance(value, dict)
            settings[key] = settings[key] | value if is_section else value
        return Recipe(**settings)


PAPER = Recipe(
    architecture=Architecture(
        char_width=25,
        char_window=3,
        n_char_filters=25,
        frequent_word_width=0,
        word_flags=False,
        tag_width=25,
        lstm_width=100,
        label_width=25,
        entity_hidden_width=100,
        label_layer_per_type=False,
        crf=False,
        context_width=0,
        dependency_width=25,
        path_width=100,
        relation_hidden_width=100,
    ),
    schedule=Schedule(
        n_epochs=10,
        optimizer="adagrad",
        learning_rate=0.03,
        weight_decay=1e-8,
        batch_tokens=500,
        alternate=True,
        relation_loss_weight=1,
        unknown_word_rate=0,
    ),
    dropout=0.25,
    detects_denial=False,
    leaves_out_nested=True,
    calibrated=False,
    screened=False,
)


def default_recipe(n_tokens: int) -> Recipe:
    """A small corpus gets more epochs, smaller batches and fewer trainable words."""
    return Recipe(
        architecture=Architecture(n_frequent_words=min(2000, max(300, n_tokens // 100))),
        schedule=Schedule(
            n_epochs=min(30, max(12, 2_000_000 // max(1, n_tokens))),
            batch_tokens=min(800, max(100, n_tokens // 50)),
            name_swap_rate=0.2,
            relation_loss_weight=1,
        ),
        dropout=0.25,
    )


def find_recipe(name: str, n_tokens: int) -> Recipe:
    """`default`, `paper`, or a TOML or JSON file of changes to its `base`, which is one of those."""
    named = {"default": default_recipe(n_tokens), "paper": PAPER}
    if name in named:
        return named[name]
    try:
        content = Path(name).read_text("utf-8-sig")
        changes = dict(json.loads(content) if name.lower().endswith(".json") else tomllib.loads(content))
        if (base := str(changes.pop("base", "default"))) not in named:
            raise ModelError(f"{name}: base must be default or paper, not {base}")
        return named[base].changed(changes)
    except OSError as error:
        raise ModelError(f"the recipe {name} is not default, paper or a readable file") from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise ModelError(f"{name}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from error
    except (ValueError, TypeError) as error:
        raise ModelError(f"{name}: {error}") from error
