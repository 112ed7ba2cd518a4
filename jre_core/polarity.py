"""Whether a sentence denies, or only suspects, the relation between two of its mentions.

Cues count only where the parse ties them to the path between the mentions, or to the words that
introduce it ("no evidence that ..."). So "X, but not Y, caused Z" denies the relation for Y alone.
"""

from dataclasses import dataclass

from jre_core.syntax.trees import Tree, shortest_path


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEGATORS = _words("not no never neither nor none cannot t")  # "t" ends "didn't"
_NOT_NEGATING_NEXT = _words("only just uncommon uncommonly infrequent infrequently surprisingly doubt")
_DENYING = _words(
    """without absence absent lack lacked lacking lacks devoid free negative unrelated unlikely
    fail failed fails failing unable undetectable undetected independent excluded ruled"""
)
# With these, the negation is about something else: "the rash did not resolve after stopping X".
_NEGATION_ELSEWHERE = _words(
    """resolve resolved improve improved respond responded responsive subside subsided abate
    recover recovered regress regressed reverse reversed reversible disappear disappeared
    tolerate tolerated prevent prevented previously before hitherto yet excluded ruled exclude rule
    recognized recognised appreciated understood limited restricted confined"""
)
# Words that pass a cue on to the statement below them.
_INTRODUCING = _words(
    """of for with to in any be is are was were been have has had evidence sign signs symptom
    symptoms case cases episode episodes instance instances patient patients association
    associations relation relationship link correlation risk increase incidence occurrence presence
    development growth isolation between find found observe observed detect detected see seen note
    noted occur occurred occurs show showed shown shows demonstrate demonstrated support supported
    confirm confirmed develop developed experience experienced reveal revealed identify identified
    isolate isolated recover recovered present diagnosis cause causes role"""
)
_HEDGE_MODIFIERS = _words(
    """may might could possibly possible probably probable likely presumably presumed presumptive
    potential potentially suspected putative perhaps apparently apparent whether if alleged"""
)
_HEDGE_HEADS = _words(
    """suggest suggests suggested suggesting suggestive suspect suspected suspicion hypothesis
    hypothesize hypothesized hypothesise hypothesised speculate speculated postulate postulated
    propose proposed appear appears appeared seem seems seemed thought believe believed presumed
    possible possibility probable likely unclear uncertain controversial"""
)
_BEFALLING = _words("developed experienced suffered")
_CLAUSE_BREAKS = _words("but and ; : although though whereas while however who")
_DOUBLE_NEGATIVES = _words("excluded ruled exclude rule")
_NOUN_PHRASE_TAGS = ("DT", "JJ", "IN", "TO", "NN", "PRP$", "HYPH")


@dataclass(frozen=True)
class Polarity:
    denied: bool
    hedged: bool


def polarity(tree: Tree, a: range, b: range) -> Polarity:
    """`a` and `b` are the tokens of the two mentions."""
    reading = _Reading(tree, a, b)
    return Polarity(denied=reading.is_denied(), hedged=reading.is_hedged())


class _Reading:
    def __init__(self, tree: Tree, a: range, b: range) -> None:
        self.tree = tree
        self.mentions = a, b
        # Words of a mention ("gram-negative rods", "NO") are never cues.
        self.words = [
            "" if token in a or token in b or word in ("NO", "T") else word.lower()
            for token, word in enumerate(tree.words)
        ]
        self.children: list[list[int]] = [[] for _ in tree.words]
        for token, head in enumerate(tree.heads):
            if head >= 0:
                self.children[head].append(token)
        from_a, from_b = shortest_path(tree.heads, a[-1], b[-1])
        path = {*from_a, *from_b}
        outside = {*self._other_conjuncts(from_a), *self._other_conjuncts(from_b)}
        self.scope = (path - outside) | {*a, *b} | {*self._introducers(from_a[-1])}

    def _other_conjuncts(self, branch: list[int]) -> list[int]:
        """First conjuncts that the path only passes through, and whose cues stay with them."""
        passed = []
        for token, head in zip(branch, branch[1:], strict=False):
            if self.tree.labels[token] == "conj":
                joiners = self.words[head:token]
                is_clause = self._is_verb(token) and not {"or", "nor"} & {*joiners}
                if is_clause or "but" in joiners:
                    passed.append(head)
        return passed

    def _introducers(self, top: int) -> list[int]:
        introducers = []
        while (head := self.tree.heads[top]) >= 0:
            label = self.tree.labels[top]
            if label in ("advcl", "relcl", "parataxis", "appos") or (label == "conj" and self._is_verb(top)):
                break
            if self._is_verb(top) and label == "acl" and not self._has_child(top, {"that", "whether"}):
                break
            word = self.words[head]
            if not (word in _INTRODUCING or word in _DENYING or word in _HEDGE_HEADS):
                break
            introducers.append(head)
            top = head
        return introducers

    def is_denied(self) -> bool:
        if any(self._follows_contrast(mention[0]) for mention in self.mentions):
            return True
        return self._happened_to_none() or any(self._denies(token) for token in self.scope)

    def is_hedged(self) -> bool:
        return self.tree.words[-1] == "?" or any(
            self.words[token] in _HEDGE_HEADS
            or self._has_child(token, _HEDGE_MODIFIERS)
            or (self.words[token] in _DOUBLE_NEGATIVES and self._is_negated(token))
            for token in self.scope
        )

    def _happened_to_none(self) -> bool:
        """As in "none of those given X developed Y", where parsers often miss the verb."""
        last = max(mention[0] for mention in self.mentions)
        verbs = [token for token in range(last) if self.words[token] in _BEFALLING]
        has_one_clause = not _CLAUSE_BREAKS.intersection(self.words[:last])
        return self.words[0] in ("none", "no") and has_one_clause and len(verbs) == 1

    def _is_contradicted(self, negator: int) -> bool:
        """Whether "but" ends the negation between the mentions: "X did not cause A but induced Y"."""
        first, last = sorted(mention[0] for mention in self.mentions)
        return first < negator and "but" in self.words[negator:last]

    def _denies(self, token: int) -> bool:
        if self.words[token] in _DENYING and self.tree.words[token - 1] != "-":
            return not self._is_negated(token)
        if self.words[token] in ("none", "neither"):
            return True
        complements = [c for c in self.children[token] if self.tree.labels[c] in ("acomp", "oprd")]
        if any(self.words[child] in ("absent", "undetectable") for child in complements):
            return not self._is_negated(token)
        is_elsewhere = self.words[token] in _NEGATION_ELSEWHERE and not self._has_child(token, {"from"})
        if is_elsewhere or self._has_child(token, _NEGATION_ELSEWHERE):
            return False
        return self._is_negated(token) or self._has_negated_subject(token)

    def _is_negated(self, token: int) -> bool:
        """A noun's negator precedes it; one that follows belongs to the next conjunct."""
        return any(
            self._is_negator(child)
            and not self._is_contradicted(child)
            and (child < token or (self._is_verb(token) and self.words[child - 1] not in ("but", "and", ",")))
            for child in self.children[token]
        )

    def _has_negated_subject(self, token: int) -> bool:
        """As in "no patient developed ..." and "none of the samples contained ..."."""
        return any(
            self.tree.labels[child].startswith("nsubj")
            and (
                self.words[child] == "none" or (self.words[child] in _INTRODUCING and self._is_negated(child))
            )
            for child in self.children[token]
        )

    def _is_negator(self, token: int) -> bool:
        before = self.words[token - 1] if token else ""
        after = self.words[token + 1] if token + 1 < len(self.words) else ""
        if self.words[token] == "t":
            return before in ("'", "’")
        return (
            self.words[token] in _NEGATORS and after not in _NOT_NEGATING_NEXT and before not in ("or", "if")
        )

    def _follows_contrast(self, first: int) -> bool:
        """As in "but not in the X", "no X" and "rather than X", which parsers often misattach."""
        token = first - 1
        while token >= max(0, first - 4):
            if self.words[token] in ("than", "of") and self.words[token - 1] in ("rather", "instead"):
                return True
            if self._is_negator(token):
                return token == first - 1 or self.words[token - 1] in ("but", "and")
            if not self.tree.tags[token].startswith(_NOUN_PHRASE_TAGS):
                break
            token -= 1
        return False

    def _has_child(self, token: int, words: frozenset[str] | set[str]) -> bool:
        return any(self.words[child] in words for child in self.children[token])

    def _is_verb(self, token: int) -> bool:
        return self.tree.tags[token].startswith("VB")
