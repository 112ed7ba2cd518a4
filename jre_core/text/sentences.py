"""Rule-based sentence splitting for biomedical text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jre_core.arrays import Ints
from jre_core.text.passage import Passage

# A stop with its closing quotes, brackets or reference marks, then the gap and the next word.
_CANDIDATE = re.compile(
    r"""[.!?](?:["'”’)\]]{1,3}|(?<=[a-z]{3}\.)[\[(]?\d{1,3}(?:[,–-]\d{1,3}){0,6}[\])]?)?"""
    r"""(\s+|(?<=[a-z)]{3}\.)(?=[A-Z][a-z]+\ ))(?=(\S{1,40}))"""
)
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_LAST_WORD = re.compile(r"(?<![^\s(\[/\"'“])[^\s(\[/\"'“]*\Z")
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]{1,2}")
_FIRST_WORD = re.compile(r"[\"'“‘(\[]*(\w*)")

_NEVER_FINAL = frozenset(
    """e.g eg i.e ie vs v.s cf viz approx fig figs eq eqs ref refs dr drs prof mrs messrs
    subsp ssp pv bv cv var gen fam syn ser sect resp incl""".split()
)
# These also end sentences, so the next word decides.
_SOMETIMES_FINAL = frozenset(
    """al sp spp etc inc ltd co corp no nos st mt jr sr mr nov str ca vol pp tab suppl ed eds wt
    dept univ natl acad sci proc biol chem biochem mol med exp clin res microbiol immunol virol
    bacteriol int syst appl environ pharmacol physiol biophys commun lett engl am
    jan feb mar apr aug sept oct dec""".split()
)
_SENTENCE_OPENERS = frozenset(
    """A About According Additionally After All Also Although Among An Analysis And Another As At
    Based Because Before Between Both But By Compared Consequently Conversely Data Despite During
    Each Finally First Following For Four From Further Furthermore Given He Hence Her Here Herein
    His However If In Indeed Interestingly It Its Many More Moreover Most Neither Nevertheless No
    None Of On One Only Other Our Overall Patients Results Second Several She Similar Similarly
    Since Some Such Taken That The Their Then There Therefore These They This Those Three Thus To
    Together Treatment Two Under Unlike Upon Using We When Whereas Whether While With Within""".split()
)
# "vitamin D." ends a sentence where the initial in "J. Smith" does not.
_BEFORE_LETTER_NAME = re.compile(r"(?:[a-z]{3,}|[a-z]*[A-Z]\w+|\w*\d)[ -]\Z|[/°]\Z")
_BEFORE_INITIAL = re.compile(r"(?:\b(?:by|and|Dr|Prof)|[,.(]) ?\Z")
_GREEK_PREFIX = re.compile(r"[α-ω]|(?:alpha|beta|gamma|delta|kappa|cis|trans|[a-z])-")


@dataclass(frozen=True)
class Sentences:
    """The sentences of a batch: for each, the index of its text and its span in that text."""

    texts: Sequence[str]
    text_index: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, index: Ints) -> "Sentences":
        return Sentences(self.texts, self.text_index[index], self.starts[index], self.ends[index])

    def strings(self) -> list[str]:
        spans = zip(self.text_index.tolist(), self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.texts[index][start:end] for index, start, end in spans]


def split_sentences(passages: Sequence[Passage]) -> Sentences:
    rows = [
        (index, start, end)
        for index, passage in enumerate(passages)
        for start, end in sentence_spans(passage)
    ]
    text_index, starts, ends = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return Sentences([passage.text for passage in passages], text_index, starts, ends)


def sentence_spans(passage: Passage) -> Iterator[tuple[int, int]]:
    text = passage.text
    paragraph_ends = (match.start() for match in _PARAGRAPH_BREAK.finditer(text))
    start = 0
    for end in sorted({*passage.section_ends, *paragraph_ends, len(text)}):
        section = text[start:end]
        if stripped := section.strip():
            first = start + len(section) - len(section.lstrip())
            yield from _split_section(text, first, first + len(stripped))
        start = end


def _split_section(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _CANDIDATE.finditer(text, start, end):
        if _ends_sentence(text, start, stop):
            yield start, stop.start(1)
            start = stop.end()
    yield start, end


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    at, following = stop.start(), stop[2]
    if following[0] in ",;:.)]":
        return False
    if at - start > 10 and text[at - 10 : at].isalpha() and following[0].isupper():
        return not _inside_brackets(text, start, stop)

    last = _LAST_WORD.search(text, max(start, at - 12), at)
    word = last[0] if last else ""
    first = _FIRST_WORD.match(following)
    next_word = first[1] if first else ""
    if text[at] == "." and stop.start(1) == at + 1:
        if word.lower() in _NEVER_FINAL and not (word.isupper() and len(word) > 1):
            return False
        if word.isdigit() and len(word) < 3 and at - len(word) == start:  # a numbered point
            return False
        is_opener = next_word in _SENTENCE_OPENERS and following[len(next_word) :][:1] != "."
        if len(word) == 1 and word.isalpha():
            before = text[max(start, at - 20) : at - 1]
            if not is_opener and word.isupper() and not _is_letter_name(before, following):
                return False
        elif _is_abbreviation(word) and not is_opener:
            return False
    if _inside_brackets(text, start, stop):
        return False
    return not next_word[:1].islower() or _is_lower_case_name(following, word)


def _is_abbreviation(word: str) -> bool:
    if word.lower() in _SOMETIMES_FINAL:
        return not word.isupper()
    return "." in word and _DOTTED.fullmatch(word) is not None


def _is_letter_name(before: str, following: str) -> bool:
    """Whether a lone capital is part of a name such as "hepatitis B", and not an initial."""
    if following[1:2] == "." or _BEFORE_INITIAL.search(before):
        return False
    return _BEFORE_LETTER_NAME.search(before) is not None


def _is_lower_case_name(following: str, previous: str) -> bool:
    """Whether a word such as "p53", "mRNA" or "c-fos" may open a sentence."""
    if len(previous) == 1 and previous.isupper() and following.rstrip(".,;:)").islower():
        # After an initial, only a digit tells a gene from a species ("S. aureus-infected").
        return following[1:2].isdigit()
    head = following.partition("-")[0].partition("/")[0].partition("(")[0]
    is_name = any(char.isupper() or char.isdigit() for char in head)
    return is_name or _GREEK_PREFIX.match(following) is not None


def _inside_brackets(text: str, start: int, stop: re.Match[str]) -> bool:
    """Whether a bracket that opened shortly before the stop closes shortly after it."""
    end = stop.end()
    for opening, closing in "()", "[]":
        opened = text.rfind(opening, max(start + 1, end - 150), end)
        if opened >= 0 and text.find(closing, opened, end) < 0:
            closed = text.find(closing, end, end + 150)
            if closed >= 0 and text.find(opening, end, closed) < 0:
                return True
    return False
