"""The shipped models keep the scores that their cards give."""

import json

import jre_core
from jre_core.training.evaluation import evaluate
from jre_core.training.recipes.ade_data import read_ade_data
from jre_core.training.recipes.bb_data import read_bb_data
from pipelines.records import Record
from pipelines.sources.reading import read_entries


def test_ade_with_its_negative_sentences(data):
    corpora = read_ade_data(data)
    trained_on = corpora.positives + corpora.negatives + corpora.abstracts + corpora.diseases + corpora.events
    assert {text.pmid for text in trained_on}.isdisjoint(text.pmid for text in corpora.dev + corpora.test)
    score = evaluate(jre_core.load("ade", device="cpu"), corpora.test).relations["all"]
    assert score.precision >= 68
    assert score.f1 >= 65


def test_bacteria_biotope(data):
    corpora = read_bb_data(data)
    assert corpora.held_out.isdisjoint(text.pmid for text in corpora.abstracts + corpora.passages)
    assert evaluate(jre_core.load("bb", device="cpu"), corpora.dev).relations["all"].f1 >= 31.7


def test_the_screen_keeps_what_reading_everything_finds(data, extractor):
    path = data / "pubmed/xml/updatefiles/pubmed21n1298_part2.xml.gz"
    passages = [e.passage for e in read_entries(str(path), path.name) if isinstance(e, Record)][:4000]
    screened, unscreened = (
        {
            (n, r.predicate, r.subject.start, r.object.start)
            for n, result in enumerate(e.extract(passages))
            for r in result.relations
        }
        for e in (extractor, jre_core.load(device="cpu", screen=False))
    )
    assert len(screened & unscreened) >= 0.98 * len(unscreened) > 100


def test_no_statement_gives_a_wrong_row_and_most_are_found(data, extractor):
    found, expected = set(), set()
    for case in map(json.loads, (data.parent / "cases" / "statements.jsonl").read_text().splitlines()):
        (result,) = extractor.extract(case["text"])
        for table in "relations", "negated":
            expected |= {(case["id"], table, *row) for row in case[table]}
            found |= {
                (case["id"], table, r.predicate, r.subject.text, r.object.text)
                for r in getattr(result, table)
            }
    assert found <= expected
    assert len(found) >= len(expected) - 2
