"""From the model options, which several commands share, to settings."""

import os
import warnings
from argparse import Namespace
from typing import TYPE_CHECKING

from jre_core.model.folders import SHIPPED_MODELS
from pipelines.settings import Settings
from pipelines.terminal import say

if TYPE_CHECKING:
    from jre_core.extractor import Extractor


def settings_of(arguments: Namespace) -> Settings:
    """Paths become absolute, since workers run in other folders."""

    def located(name: str) -> str:
        return os.path.abspath(name) if name not in SHIPPED_MODELS and os.path.isdir(name) else name

    return Settings(
        models=tuple(map(located, arguments.model or SHIPPED_MODELS)),
        min_score=arguments.min_score,
        entities=arguments.entities,
        screen=not arguments.no_screen,
        parser=arguments.parser and located(arguments.parser),
        device=arguments.device,
    )


def load_extractor(arguments: Namespace) -> "Extractor":
    with warnings.catch_warnings(action="ignore"):
        extractor = settings_of(arguments).extractor()
    for mismatch in extractor.parser_mismatches():
        say(f"warning: {mismatch}")
    return extractor
