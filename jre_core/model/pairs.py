"""Candidate pairs of mentions, and the dependency paths between them."""

from dataclasses import dataclass

import numpy as np

from jre_core.arrays import Bools, Ints, bounds_of, concatenated_ranges
from jre_core.model.entities import Spans
from jre_core.syntax.trees import shortest_path


@dataclass(frozen=True)
class Pairs:
    """Pair i joins `subjects[i]` and `objects[i]`, which lie in `sentences[i]`, an ordered array."""

    subjects: Spans
    objects: Spans
    sentences: Ints

    def __len__(self) -> int:
        return len(self.sentences)

    def take(self, index: Ints) -> "Pairs":
        return Pairs(self.subjects.take(index), self.objects.take(index), self.sentences[index])

    def cases(self) -> tuple[Ints, Ints, Ints]:
        """Each pair's index into `Task.allowed_predicates`."""
        a, b = self.subjects, self.objects
        subject_first = np.where(a.first == b.first, a.last < b.last, a.first < b.first)
        return a.types, b.types, subject_first.astype(np.int64)

    def token_ranges(self, index: int, origin: int) -> tuple[range, range]:
        """The tokens of one pair's subject and object, counted from `origin`."""
        a, b = (
            range(spans.first[index] - origin, spans.last[index] + 1 - origin)
            for spans in (self.subjects, self.objects)
        )
        return a, b

    def within(self, bounds: Ints, group: Ints) -> tuple[Ints, "Pairs"]:
        """The indexes of the pairs in these sentences, and those pairs in a batch of them alone."""
        starts, ends = (np.searchsorted(self.sentences, group, side) for side in ("left", "right"))
        index = concatenated_ranges(starts, ends - starts)
        sentences = np.repeat(np.arange(len(group)), ends - starts)
        shift = (bounds_of(bounds[group + 1] - bounds[group])[:-1] - bounds[group])[sentences]
        subjects, objects = (
            Spans(spans.first + shift, spans.last + shift, spans.types, spans.log_probabilities)
            for spans in (self.subjects.take(index), self.objects.take(index))
        )
        return index, Pairs(subjects, objects, sentences)


def candidate_pairs(spans: Spans, bounds: Ints, allowed: Bools) -> Pairs:
    """Every ordered pair within a sentence whose types some predicate allows."""
    sentence = np.searchsorted(bounds, spans.first, side="right") - 1
    span_bounds = np.searchsorted(spans.first, bounds)
    n_partners = np.diff(span_bounds)[sentence]
    subject = np.repeat(np.arange(len(spans)), n_partners)
    partner = concatenated_ranges(span_bounds[sentence], n_partners)
    differ = (spans.first[subject] != spans.first[partner]) | (spans.last[subject] != spans.last[partner])
    pairs = Pairs(spans.take(subject), spans.take(partner), sentence[subject])
    return pairs.take(np.flatnonzero(allowed[pairs.cases()].any(1) & differ))


def path_branches(pairs: Pairs, heads: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """The tokens from each mention's last word up to the pair's common ancestor, and their bounds.

    Branch 2i starts at pair i's subject, and branch 2i + 1 at its object.
    """
    origins = np.repeat(bounds[:-1], np.diff(bounds))
    batch_heads = np.where(heads < 0, -1, heads + origins).tolist()
    ends = zip(pairs.subjects.last.tolist(), pairs.objects.last.tolist(), strict=True)
    branches = [branch for a, b in ends for branch in shortest_path(batch_heads, a, b)]
    tokens = np.array([token for branch in branches for token in branch], dtype=np.int64)
    return tokens, bounds_of([len(branch) for branch in branches])
