import pytest
from hypothesis import given
from hypothesis import strategies as st

from jre_core import Passage
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import MAX_SENTENCE_TOKENS, normalise, tokenize


def tokens_of(*texts):
    return tokenize(split_sentences([Passage(text) for text in texts]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gliclazide-induced hepatitis.", "gliclazide - induced hepatitis ."),
        ("gliclazide\u2010induced\u2009hepatitis", "gliclazide \u2010 induced hepatitis"),
        ("2.5 mg/kg (n=1,200)", "2.5 mg / kg ( n = 1,200 )"),
        ("E.coli and S. aureus, i.v. or p.o. daily", "E. coli and S. aureus , i.v. or p.o. daily"),
        ("They lack vitamin D.", "They lack vitamin D ."),
        ("Crohn's TNF-α 𝛽2", "Crohn 's TNF - α 𝛽2"),
    ],
)
def test_words(text, words):
    assert tokens_of(text).words(0) == words.split(" ")


def test_normalise():
    assert [normalise(word) for word in ("BMP2", "2.5", "\u2011", "Crohn")] == ["bmp0", "0.0", "-", "crohn"]


@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("a.1,'s A")), max_size=4))
def test_offsets_slice_each_token(texts):
    tokens = tokens_of(*texts)
    for sentence, text_index in enumerate(tokens.sentences.text_index):
        span = range(*tokens.bounds[sentence : sentence + 2])
        sliced = [texts[text_index][tokens.starts[t] : tokens.ends[t]] for t in span]
        assert sliced == tokens.words(sentence) != []
        assert tokens.words(sentence) in [
            tokens_of(texts[text_index]).words(s) for s in range(len(tokens_of(texts[text_index]).sentences))
        ]
    letters = [char for text in texts for char in text if char.isalnum()]
    assert [char for t in tokens.type_ids for char in tokens.types[t] if char.isalnum()] == letters


def test_a_long_sentence_is_cut_at_punctuation_and_loses_no_word():
    text = "; ".join(["one two three four five six"] * 200) + "."
    tokens = tokens_of("Short one.", text, "Short two.")
    pieces = tokens.sentences.strings()
    assert tokens.lengths.max() <= MAX_SENTENCE_TOKENS
    assert (pieces[0], " ".join(pieces[1:-1]), pieces[-1]) == ("Short one.", text, "Short two.")
    assert all(piece.endswith(";") for piece in pieces[1:-2])
