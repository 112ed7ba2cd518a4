"""A text with its sections."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    """A text, and the offsets where its title and sections end. No sentence crosses one."""

    text: str
    section_ends: tuple[int, ...] = ()

    @classmethod
    def of_sections(cls, sections: Sequence[str]) -> "Passage":
        """Join the sections that aren't blank with single spaces."""
        kept = [stripped for section in sections if (stripped := section.strip())]
        ends, position = [], -1
        for section in kept:
            position += len(section) + 1
            ends.append(position)
        return cls(" ".join(kept), tuple(ends))
