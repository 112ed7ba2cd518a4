"""Choosing a parser: the shipped one, a published Stanza package, or a folder of Stanza models."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import torch

from jre_core.syntax.trees import Parses
from jre_core.text.tokens import Tokens


class Parser(Protocol):
    @property
    def label_names(self) -> Sequence[str]: ...

    @property
    def tag_names(self) -> Sequence[str]: ...

    def parse(self, tokens: Tokens) -> Parses: ...


@cache
def load_parser(name: str | None, device: torch.device) -> Parser:
    # Stanza takes seconds to import, and much text needs no parse.
    if name is None:
        from jre_core.syntax.shipped import ShippedParser

        return ShippedParser(device)
    from jre_core.syntax.external import ExternalParser

    return ExternalParser(name, device)


def label_mismatch(parser: Parser, model_name: str, trained_with: Sequence[str]) -> str | None:
    """A message for the user, if the parser's dependency labels aren't those the model knows."""
    unknown = sorted(set(parser.label_names) - set(trained_with))
    missing = sorted(set(trained_with) - set(parser.label_names))
    if not unknown and not missing:
        return None
    differences = [
        f"{what} {', '.join(labels[:8])}{', ...' * (len(labels) > 8)}"
        for what, labels in (("the model never saw", unknown), ("the parser never gives", missing))
        if labels
    ]
    return (
        f"the parser's dependency labels don't match those that {model_name} was trained on "
        f"({'; '.join(differences)}), so its relations will be less accurate"
    )
