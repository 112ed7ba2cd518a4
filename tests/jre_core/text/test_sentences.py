import pytest
from hypothesis import given
from hypothesis import strategies as st

from jre_core import Passage
from jre_core.text.sentences import split_sentences


def split(text):
    return split_sentences([text if isinstance(text, Passage) else Passage(text)]).strings()


@pytest.mark.parametrize(
    "sentence",
    [
        "Most strains of E. coli grew.",
        "The growth of S. aureus-like cocci and S. Typhimurium stopped.",
        "We found Bacillus sp. in soil and Vibrio sp. Strain 4 in water.",
        "We grew Lactococcus lactis subsp. Cremoris overnight.",
        "Leaves held Pseudomonas syringae pv. tomato DC3000.",
        "Rats got 5 mg i.v. Morphine daily.",
        "She took 20 mg b.i.d. for a week.",
        "Survival was 40% vs. 20% for Drug A vs. Drug B.",
        "Some drugs, e.g. NSAIDs, cause ulcers.",
        "As Lee et al. (2003) showed, it works.",
        "The curve in Fig. 2 is flat.",
        "The level was 2.5 +/- 0.3 units.",
        "The method of J. R. Smith was used.",
        "1. The first point is short.",
        "It rose (see the Table. Also the text) sharply.",
    ],
)
def test_is_one_sentence(sentence):
    assert split(sentence) == [sentence]


@pytest.mark.parametrize(
    "sentences",
    [
        ["They lacked vitamin D.", "Levels were low."],
        ["All were given CsA.", "Rejection was rare."],
        ["The cells died.", "p53 was active."],
        ["The cells died.", "mRNA levels fell."],
        ["They lacked vitamin D.", "mRNA levels fell."],
        ["The milk was tested.", "E. coli was found."],
        ["The drug was given i.v.", "The rats slept."],
        ["It reached 5 mmol/L.", "Sodium fell."],
        ["Is it safe?", "We think so."],
        ['They said "stop."', "Nobody did."],
        ["Rates rose.", "β-blockers helped."],
        ["Rates rose.", "12 patients died."],
    ],
)
def test_splits(sentences):
    assert split(" ".join(sentences)) == sentences


def test_no_sentence_crosses_a_title_section_or_paragraph():
    passage = Passage.of_sections(["A title with no stop", "", " first section ", "second\n\nthird"])
    assert split(passage) == ["A title with no stop", "first section", "second", "third"]


@given(st.lists(st.sampled_from([*'Aa1.?()"\n\u00a0 ', "E. ", "vs. ", "The ", "growth", "𝛼"])).map("".join))
def test_sentences_hold_all_the_text_in_order(text):
    sentences = split(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


def test_genia(data):
    from jre_core.training.text_scores import score_sentences

    assert score_sentences(data, "test").f1 >= 97
