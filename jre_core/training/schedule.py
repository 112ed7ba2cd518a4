"""How a model is trained."""

from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

Rate = Annotated[float, Field(ge=0, lt=1)]


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    n_epochs: PositiveInt = 25
    optimizer: Literal["adamw", "adagrad"] = "adamw"  # AdamW's rate warms up and decays; AdaGrad's is its own
    learning_rate: PositiveFloat = 4e-3
    pretrained_rate: PositiveFloat = 1e-4
    weight_decay: NonNegativeFloat = 0.05
    batch_tokens: PositiveInt = 1200
    alternate: bool = False  # update for the entity head, then for the relation head
    relation_loss_weight: PositiveFloat = 1.5
    unknown_word_rate: Rate = 0.08  # teaches the model to read new names from context and spelling
    name_swap_rate: Rate = 0.0  # keeps it from learning which pairs are usually related
    seed: NonNegativeInt = 0
