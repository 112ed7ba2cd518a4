"""What extraction returns. Offsets count code points into the text, end-exclusive."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Mention:
    text: str
    type: str
    start: int
    end: int
    score: float
    model: str
    id: str | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Relation:
    predicate: str
    subject: Mention
    object: Mention
    score: float
    hedged: bool
    negated: bool
    evidence: str
    evidence_start: int
    path: str | None
    model: str

    def as_row(self) -> dict[str, Any]:
        """The columns of the `relations` table that come from the text alone."""
        row: dict[str, Any] = {"predicate": self.predicate}
        for role, mention in ("subject", self.subject), ("object", self.object):
            for field in "text", "type", "start", "end", "id", "name":
                row[f"{role}_{field}"] = getattr(mention, field)
        for field in "score", "hedged", "evidence", "evidence_start", "path", "model":
            row[field] = getattr(self, field)
        return row
