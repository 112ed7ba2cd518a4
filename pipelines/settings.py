"""The settings that decide what is extracted, and the models that they load in a worker."""

import os
import threading
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jre_core.extractor import Extractor

WORKER_INDEX_VARIABLE = "JRE_WORKER_INDEX"
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Settings:
    models: tuple[str, ...]
    min_score: float | None = None
    entities: bool = False
    screen: bool = True
    parser: str | None = None
    device: str = "auto"

    def identity(self) -> dict[str, str]:
        """Everything that changes the rows, by the option that sets it. The device doesn't."""
        from jre_core.model.folders import find_model, model_id, shipped_parser_id

        return {
            "--model": " ".join(sorted({model_id(find_model(name)) for name in self.models})),
            "--min-score": "default" if self.min_score is None else str(self.min_score),
            "--entities": "on" if self.entities else "off",
            "--no-screen": "off" if self.screen else "on",
            "--parser": self.parser or shipped_parser_id(),
        }

    def extractor(self) -> "Extractor":
        """Loaded once in each process, however many steps and threads ask."""
        with _LOADING:
            return _load(self)


@cache
def _load(settings: Settings) -> "Extractor":
    from jre_core.extractor import Extractor

    return Extractor.load(
        settings.models,
        device=settings.device,
        parser=settings.parser,
        min_score=settings.min_score,
        screen=settings.screen and not settings.entities,
        worker=int(os.environ.get(WORKER_INDEX_VARIABLE, os.getpid())),
    )
