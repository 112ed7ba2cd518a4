"""PHEE: adverse and therapeutic events in case-report sentences."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from smart_open import open as open_file

from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Entity, Pair


def read_phee(path: Path) -> Iterator[Annotated]:
    with open_file(path, encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            entities: list[Entity] = []
            relations: dict[Pair, str] = {}
            for event in record["annotations"][0]["events"]:
                treatment, patient = event.get("Treatment", {}), event.get("Subject", {})
                drugs = _entities(treatment.get("Drug"), "Drug")
                entities += drugs + _entities(treatment.get("Disorder"), "Disease")
                entities += _entities(patient.get("Disorder"), "Disease")
                if event["event_type"] == "Adverse_event":
                    effects = _entities(event.get("Effect"), "Disease")
                    entities += effects
                    relations |= dict.fromkeys(product(drugs, effects), "adverse_effect")
            pmid = record["id"].partition("_")[0]
            yield Annotated(pmid, Passage(record["context"]), tuple(dict.fromkeys(entities)), relations)


def _entities(argument: dict[str, Any] | None, entity_type: str) -> list[Entity]:
    spans = zip(argument["text"], argument["start"], strict=True) if argument else ()
    return [
        Entity.of_fragments(
            [(start, start + len(text)) for text, start in zip(*span, strict=True)], entity_type
        )
        for span in spans
    ]
