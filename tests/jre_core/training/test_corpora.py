import gzip
import json
import zipfile

import pytest

from jre_core.errors import CorpusError
from jre_core.training.corpora.formats import read_corpus
from jre_core.training.tasks import in_terms_of, learn_task, without_nested
from tests.support.corpora import write_brat

TEXT = "Rash : aspirin caused rash ."
BRAT = ["T1\tDrug 7 14\taspirin", "T2\tDisease 22 26\trash", "R1\tadverse_effect Arg1:T1 Arg2:T2"]
PUBTATOR = "5|t|Rash :\n5|a|aspirin caused rash .\n5\t7\t14\taspirin\tDrug\tD1\n5\t22\t26\trash\tDisease\tD2\n5\tadverse_effect\tD1\tD2\n"
SPERT = {
    "tokens": TEXT.split(),
    "entities": [{"type": "Drug", "start": 2, "end": 3}, {"type": "Disease", "start": 4, "end": 5}],
    "relations": [{"type": "adverse_effect", "head": 0, "tail": 1}],
}
ADE = f"5|{TEXT}|rash|122|126|aspirin|107|114\n"


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("set/doc.txt", TEXT)
        archive.writestr("set/doc.a1", "T9\tTitle 0 6\tRash :\n" + BRAT[0])
        archive.writestr("set/doc.a2", "\n".join(BRAT[1:]))
        archive.writestr("__MACOSX/set/._doc.a1", b"\xff")
    return path


FORMATS = {
    "brat": lambda folder: write_brat(folder / "brat", TEXT, BRAT),
    "brat from Windows": lambda folder: write_brat(
        folder / "b", "\ufeff" + TEXT, [f"{line}\r\n" for line in BRAT[::-1]]
    ),
    "zipped BioNLP": lambda folder: zipped(folder / "a.ZIP"),
    "PubTator": lambda folder: write(folder / "a.txt", PUBTATOR),
    "PubTator from Windows": lambda folder: write(
        folder / "a.txt", "\ufeffMy set\r\n\r\n" + PUBTATOR.replace("\n", "\r\n")
    ),
    "SpERT": lambda folder: write(folder / "a.json.gz", gzip.compress(json.dumps([SPERT]).encode())),
    "SpERT lines": lambda folder: write(folder / "a.jsonl", json.dumps(SPERT)),
    "ADE": lambda folder: write(folder / "a.rel", ADE),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_annotations(tmp_path, name):
    (text,) = read_corpus(FORMATS[name](tmp_path)).texts
    (((drug, effect), predicate),) = text.links()
    assert (text.passage.text, predicate, set(text.entities)) == (TEXT, "adverse_effect", {drug, effect})
    assert [(e.start, e.end, e.type) for e in (drug, effect)] == [(7, 14, "Drug"), (22, 26, "Disease")]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda f: write_brat(f / "b", TEXT, [BRAT[0], "T2\tDisease 21 25\trash"]),
            r"doc.ann:2: offsets 21-25 hold ' ras'",
        ),
        (lambda f: write_brat(f / "b", TEXT, [BRAT[0], "", BRAT[2]]), "doc.ann:3: there is no entity T2"),
        (lambda f: write_brat(f / "b", TEXT, ["T1\tDrug seven"]), "doc.ann:1: not a brat annotation"),
        (lambda f: write(f / "a.txt", PUBTATOR.replace("\t22\t26", "\t22\t99")), "a.txt:4: offsets 22-99"),
        (lambda f: write(f / "a.rel", ADE + ADE.replace("122", "121")), "a.rel:2: the offsets don't fit"),
        (
            lambda f: write(f / "a.json", json.dumps([SPERT, SPERT | {"tokens": ["x"]}])),
            "a.json, sentence 2: tokens 2-3",
        ),
        (lambda f: write(f / "a.json", "[\n{"), "a.json:2: malformed JSON"),
        (lambda f: write(f / "a.json", '[{"text": "x"}]'), "expected SpERT's tokens"),
        (lambda f: write(f / "a.zip", "text"), "a.zip: File is not a zip"),
        (lambda f: write(f / "a.txt", "café".encode("latin-1")), "a.txt: not UTF-8"),
        (lambda f: write(f / "a.txt", "prose"), "a.txt: not a corpus"),
        (lambda f: f / "absent", "absent: No such file"),
    ],
)
def test_faults_name_their_file_and_line(tmp_path, make, message):
    with pytest.raises(CorpusError, match=message):
        read_corpus(make(tmp_path))


def test_the_task_is_learned_from_the_corpus(tmp_path):
    drugs = ["T1\tDrug 0 1\tA", "T2\tDrug 2 3\tB", "T3\tGene 4 5\tC", "T4\tDose 6 7\tD"]
    links = [
        "R1\tBinds Arg1:T1 Arg2:T3",
        "R2\tWith Arg1:T1 Arg2:T2",
        "R3\tWith Arg1:T2 Arg2:T1",
        "R4\tNear Arg1:T1 Arg2:T2",
    ]
    folder = write_brat(tmp_path / "b", "A B C D", drugs + links)
    task = learn_task(read_corpus(folder).texts)
    assert task.entity_types == ("Drug", "Gene", "Dose")
    assert [(p.name, p.object_types, p.symmetric) for p in task.predicates] == [
        ("Binds", ("Gene",), False),
        ("Near", ("Drug",), False),
        ("With", ("Drug",), True),
    ]
    (folder / "annotation.conf").write_text("[relations]\nNear\tArg1:Drug, Arg2:Drug, <REL-TYPE>:symmetric\n")
    assert read_corpus(folder).symmetric == {"Near"}


def test_a_corpus_is_put_in_a_models_terms(tmp_path):
    expected = read_corpus(write_brat(tmp_path / "a", TEXT, BRAT)).texts
    other = read_corpus(
        write_brat(
            tmp_path / "b", TEXT, ["T1\tDRUG 7 14\taspirin", "T2\tAE 22 26\trash", "R1\tAE Arg1:T2 Arg2:T1"]
        )
    ).texts
    assert in_terms_of(learn_task(expected), other, [("AE", "Disease"), ("AE", "adverse_effect")]) == expected
    with pytest.raises(CorpusError, match="--rename"):
        in_terms_of(learn_task(expected), other)


def test_nested_and_discontinuous_entities_can_be_left_out(tmp_path):
    extra = ["T3\tDisease 7 26\taspirin caused rash", "T4\tDisease 0 2;3 4\tRa h"]
    (nested,) = read_corpus(write_brat(tmp_path / "a", TEXT, BRAT + extra)).texts
    assert [without_nested(nested)] == read_corpus(write_brat(tmp_path / "b", TEXT, BRAT)).texts


@pytest.mark.parametrize(
    ("name", "n_texts", "n_entities"),
    [
        ("bb2016/BioNLP-ST-2016_BB-event+ner_train.zip", 71, 1158),
        ("bb2019/BioNLP-OST-2019_BB-rel+ner_dev.zip", 66, 1212),
        ("bc5cdr/CDR_TrainingSet.PubTator.txt.gz", 490, 9137),
        ("biored/Dev.PubTator.gz", 84, 2907),
        ("ncbi_disease/NCBItrainset_corpus.txt.gz", 592, 5133),
        ("ade/spert_folds/ade_full.json.gz", 4255, 10_793),
        ("ade/DRUG-AE.rel.gz", 4255, 10_793),
    ],
)
def test_real_corpora(data, name, n_texts, n_entities):
    texts = read_corpus(data / "corpora" / name).texts
    assert len(texts) == n_texts
    assert sum(len(text.entities) for text in texts) == pytest.approx(
        n_entities, abs=3
    )  # a few are listed twice
