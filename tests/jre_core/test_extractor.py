import itertools
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jre_core
from tests.support.commands import REPOSITORY
from tests.support.medline import CHEESE, COUGH, DENIED, HEPATITIS, NOTHING


def pairs(relations):
    return [(r.predicate, r.subject.text, r.object.text) for r in relations]


def test_stated_denied_and_absent_relations(extractor):
    cough, cheese, denied, nothing = extractor.extract([COUGH, CHEESE, DENIED, NOTHING])
    assert pairs(cough.relations) == [("adverse_effect", "captopril", "cough")]
    assert cough.relations[0].path == "captopril <-npadvmod- induced <-amod- cough"
    assert pairs(cheese.relations) == [("lives_in", "Listeria innocua", "raw milk")]
    assert (denied.relations, pairs(denied.negated)) == ([], [("adverse_effect", "Warfarin", "hepatitis")])
    assert nothing.relations == nothing.negated == []


@pytest.mark.parametrize(
    "text",
    [
        "Insulin is the standard treatment for diabetes.",
        "Patients with epilepsy received valproate or placebo.",
        "Warfarin reduced the risk of stroke.",
        "Nitrogen fertiliser increased the yield of wheat in dry soil.",
        "Candida albicans was isolated from blood.",
    ],
)
def test_treatments_and_other_topics_give_nothing(extractor, text):
    assert next(extractor.extract(text)).relations == []


def test_a_drug_that_no_vocabulary_has_is_found(extractor):
    (result,) = extractor.extract("We report a case of acute hepatitis induced by zolvaretinib.")
    assert pairs(result.relations) == [("adverse_effect", "zolvaretinib", "acute hepatitis")]


def test_mentions_include_those_in_sentences_with_no_relation(extractor):
    (result,) = extractor.extract(f"The price of metformin rose. {COUGH}")
    assert [m.text for m in result.mentions if m.type == "Drug"] == ["metformin", "captopril"]


def test_extraction_is_lazy(extractor):
    assert next(extractor.extract(itertools.repeat(NOTHING))).text == NOTHING


def test_empty_input(extractor):
    assert list(extractor.extract([])) == []
    assert [(r.relations, r.mentions) for r in extractor.extract(["", " \n", "\u200b"])] == [([], [])] * 3


def test_a_text_that_is_not_a_string_is_named(extractor):
    with pytest.raises(TypeError, match="NoneType"):
        list(extractor.extract([COUGH, None]))


@settings(max_examples=15)
@given(
    st.text(st.sampled_from("𝛼β\u2009\u00a0\u2011😀é a"), max_size=12),
    st.sampled_from([" ", "\u00a0", "\u2009"]),
)
def test_offsets_slice_the_text(extractor, prefix, space):
    text = f"{prefix}\n\n" + HEPATITIS.replace(" ", space).replace("-", "\u2010")
    (relation,) = next(extractor.extract(text)).relations
    assert text[relation.subject.start : relation.subject.end] == relation.subject.text == "isoniazid"
    assert text[relation.object.start : relation.object.end] == relation.object.text == "hepatitis"
    assert text[relation.evidence_start :] == relation.evidence


@pytest.mark.parametrize(
    "monster",
    [
        " ".join(["the rats were given saline and"] * 200),
        "ACGT" * 1250,
        "Nausea and rash were caused by " + ", ".join(["aspirin", "digoxin", "heparin", "lithium"] * 50),
        "." * 20_000 + "(" * 20_000,
    ],
    ids=["long sentence", "sequence", "drug list", "punctuation"],
)
def test_extreme_sentences_leave_their_neighbours_unharmed(extractor, monster):
    (result,) = extractor.extract(f"{COUGH}\n\n{monster}\n\n{HEPATITIS}")
    assert pairs([result.relations[0], result.relations[-1]]) == [
        ("adverse_effect", "captopril", "cough"),
        ("adverse_effect", "isoniazid", "hepatitis"),
    ]


def test_a_text_gives_the_same_rows_alone_and_in_a_batch(extractor):
    texts = [COUGH, CHEESE, f"{NOTHING} {HEPATITIS} {CHEESE}", DENIED]
    for together, text in zip(extractor.extract(texts), texts, strict=True):
        alone = next(extractor.extract(text)).relations
        assert [r.as_row() for r in together.relations] == [
            pytest.approx(r.as_row(), abs=0.0011) for r in alone
        ]


def test_min_score_replaces_the_threshold():
    assert next(jre_core.load("ade", min_score=1.0).extract(COUGH)).relations == []


def test_the_core_imports_neither_beam_nor_pipelines():
    code = (
        f"import sys, jre_core; assert next(jre_core.load().extract({COUGH!r})).relations; "
        "assert not {'apache_beam', 'pipelines'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=REPOSITORY, check=True)
