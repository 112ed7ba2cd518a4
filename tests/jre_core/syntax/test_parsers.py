import warnings

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import jre_core
from jre_core.extractor import ParserMismatchWarning
from jre_core.lexicon import ASSETS, load_lexicon
from jre_core.syntax.parsers import load_parser
from jre_core.syntax.stanza_parts import as_pretrain
from jre_core.syntax.trees import Tree, describe_path
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import tokenize
from tests.support import medline

CPU = torch.device("cpu")


def trees(parser, *texts):
    tokens = tokenize(split_sentences([jre_core.Passage(text) for text in texts]))
    parses = parser.parse(tokens)
    return [parses.tree(start, tokens.words(s)) for s, start in enumerate(tokens.bounds[:-1])]


def stanza_folder(folder, renamed=None):
    """The shipped models, laid out and saved as Stanza's own are."""
    for part, name in ("pos", "tagger"), ("depparse", "parser"):
        checkpoint = torch.load(ASSETS / "syntax" / f"{name}.pt", weights_only=True)
        if part == "depparse" and renamed:
            labels = checkpoint["vocab"]["deprel"]
            labels["_id2unit"] = [renamed.get(label, label) for label in labels["_id2unit"]]
            labels["_unit2id"] = {label: index for index, label in enumerate(labels["_id2unit"])}
        (folder / "en" / part).mkdir(parents=True)
        torch.save(checkpoint, folder / "en" / part / "mine.pt", _use_new_zipfile_serialization=False)
    as_pretrain(load_lexicon()).save(str(folder / "en" / "pretrain" / "mine.pt"))
    return str(folder)


def test_a_path_reads_from_subject_to_object():
    tree = Tree(
        "aspirin caused loss of blood".split(), [], [1, -1, 1, 2, 3], "nsubj root dobj prep pobj".split()
    )
    assert describe_path(tree, 0, 4) == "aspirin <-nsubj- caused -dobj-> loss -prep-> of -pobj-> blood"
    assert describe_path(tree, 4, 2) == "blood <-pobj- of <-prep- loss"


@settings(max_examples=20)
@given(
    st.lists(
        st.lists(st.sampled_from("the of , ( caused rash and not 5 zzq".split()), min_size=1), min_size=1
    )
)
def test_any_words_get_a_tree_with_one_root(sentences):
    for tree in trees(load_parser(None, CPU), *map(" ".join, sentences)):
        heads = np.array([*tree.heads, -1])
        assert tree.heads.count(-1) == 1
        assert (np.array(reach(heads, len(heads))) == -1).all()


def reach(heads, n_steps):
    ancestors = heads
    for _ in range(n_steps):
        ancestors = heads[ancestors]
    return ancestors


def test_the_array_path_agrees_with_stanzas_own_pipeline(tmp_path):
    texts = [
        medline.COUGH,
        medline.CHEESE,
        medline.DENIED,
        "Bleeding was seen in two patients who took aspirin.",
    ]
    assert trees(load_parser(stanza_folder(tmp_path), CPU), *texts) == trees(load_parser(None, CPU), *texts)


def test_other_labels_are_reported(tmp_path):
    with warnings.catch_warnings(action="error", category=ParserMismatchWarning):
        jre_core.load("ade", parser=stanza_folder(tmp_path / "same"))
    with pytest.warns(ParserMismatchWarning, match="never saw obj.*never gives dobj"):
        extractor = jre_core.load("ade", parser=stanza_folder(tmp_path / "other", {"dobj": "obj"}))
    assert "-obj->" in next(extractor.extract("Isoniazid caused severe hepatitis.")).relations[0].path


def test_mine_reports_other_labels(jre, tmp_path, out):
    source = medline.write_xml(tmp_path / "a.xml", medline.article(1, medline.COUGH))
    ran = jre("mine", source, "-o", out, "--parser", stanza_folder(tmp_path / "other", {"dobj": "obj"}))
    assert ran.status == 0
    assert "warning: the parser's dependency labels don't match" in ran.stderr


def test_a_folder_with_no_models_is_an_error(tmp_path):
    with pytest.raises(jre_core.JreError, match="pos must hold one"):
        jre_core.load("ade", parser=str(tmp_path))


def test_craft(data):
    from jre_core.training.text_scores import score_syntax

    scores = score_syntax(data, "test")
    assert scores["XPOS"] >= 97
    assert scores["LAS"] >= 85
