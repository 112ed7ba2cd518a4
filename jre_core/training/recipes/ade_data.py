"""The corpora behind the `ade` model, split by PMID across all of them."""

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from jre_core.training.annotations import Annotated, Entity
from jre_core.training.corpora.ade import read_ade_negatives, read_ade_relations
from jre_core.training.corpora.phee import read_phee
from jre_core.training.corpora.pubtator import read_pubtator
from jre_core.training.recipes.abstracts import sample_abstracts
from jre_core.training.recipes.teacher import unlabelled_sentences
from jre_core.training.recipes.word_classes import read_table
from jre_core.training.tasks import renamed

_CDR_TYPES = {"Chemical": "Drug", "Disease": "Disease"}
_BIORED_TYPES = {"ChemicalEntity": "Drug", "DiseaseOrPhenotypicFeature": "Disease"}
_NCBI_TYPES = dict.fromkeys(["SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention"], "Disease")
_ANY_TOXICITY = "D064420"

# A sentence is taken to state no adverse effect if it has none of these and its abstract has
# none of the stronger ones.
_HARM = r"advers|side.effect|toxic|poison|overdos|tolera|safety|iatrogen|withdraw"
_STRONG_CUE = re.compile(_HARM, re.IGNORECASE)
_ANY_CUE = re.compile(
    _HARM + r"|induc|caus|complicat|develop(?:ed|s)|occurr|due to|secondary|provok|precipitat|evok"
    r"|trigger|produc(?:ed|es)|result(?:ed|s|ing) in|lead(?:s|ing)? to|led to"
    r"|(?:increas|higher|elevat)\w* (?:\w+ )?risk",
    re.IGNORECASE,
)
_CLINICAL = re.compile(r"year-old|case report|report a case|\bpatient\b|adverse|side.effect", re.IGNORECASE)
_SUSPECT = {
    "ohsumed": 30_000,
    "nlm_xml": 10_000,
    "cohen_drug_reviews": 5000,
    "alzheimer": 1500,
    "gutbrainie": 800,
}
_UNLABELLED = {
    "nlm_xml": 9000,
    "ohsumed": 2500,
    "cohen_drug_reviews": 2500,
    "pharmacokinetics": 500,
    "alzheimer": 1000,
    "gutbrainie": 800,
    "gut_bacteria_0": 1500,
}


@dataclass(frozen=True)
class AdeData:
    positives: list[Annotated]
    negatives: list[Annotated]
    abstracts: list[Annotated]  # BC5CDR and BioRED, with every mention labelled
    diseases: list[Annotated]  # NCBI disease, which labels no drugs
    events: list[Annotated]  # the PHEE sentences that ADE lacks
    dev: list[Annotated]
    test: list[Annotated]
    held_out: frozenset[str]


def ade_split(pmid: str) -> str:
    return {0: "test", 1: "dev"}.get(zlib.crc32(pmid.encode()) % 10, "train")


def read_ade_data(data: Path) -> AdeData:
    corpora = data / "corpora"
    positives = read_ade_relations(corpora / "ade/DRUG-AE.rel.gz")
    stated = {text.passage.text for text in positives}
    negatives = [
        t for t in read_ade_negatives(corpora / "ade/ADE-NEG.txt.gz") if t.passage.text not in stated
    ]
    dev, test = ([t for t in positives + negatives if ade_split(t.pmid) == part] for part in ("dev", "test"))

    other_dev = [
        *_read_documents(corpora / "bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz", _CDR_TYPES),
        *_read_documents(corpora / "biored/Dev.PubTator.gz", _BIORED_TYPES),
    ]
    held_out = frozenset(t.pmid for t in dev + test + other_dev)
    scored_text = {text.passage.text for text in dev + test}

    def usable(texts: list[Annotated]) -> list[Annotated]:
        return [t for t in texts if t.pmid not in held_out and t.passage.text not in scored_text]

    trees = {
        row["mesh_id"]: tuple(row["tree_numbers"].split("|"))
        for row in read_table(data / "vocab/mesh_descriptors.tsv.xz")
    }
    documents = [
        *_read_documents(corpora / "biored/Train.PubTator.gz", _BIORED_TYPES),
        *_read_documents(corpora / "bc5cdr/CDR_TrainingSet.PubTator.txt.gz", _CDR_TYPES),
    ]
    abstracts = {d.pmid: _with_mention_relations(d, trees) for d in documents}
    ncbi = _read_documents(corpora / "ncbi_disease/NCBItrainset_corpus.txt.gz", _NCBI_TYPES)
    in_ade = {text.pmid for text in positives + negatives}
    return AdeData(
        positives=usable(positives),
        negatives=usable(negatives),
        abstracts=usable(list(abstracts.values())),
        diseases=usable(ncbi),
        events=usable([t for t in read_phee(corpora / "phee/train.json.gz") if t.pmid not in in_ade]),
        dev=dev,
        test=test,
        held_out=held_out,
    )


def harmless_sentences(data: Path, held_out: frozenset[str]) -> Iterator[Annotated]:
    """Sentences on every topic that are unlikely to state an adverse effect."""
    for pmid, passage in sample_abstracts(data, _UNLABELLED, held_out=held_out):
        if not _STRONG_CUE.search(passage.text):
            sentences = unlabelled_sentences(pmid, passage)
            yield from (text for text in sentences if not _ANY_CUE.search(text.passage.text))


def suspect_sentences(data: Path, held_out: frozenset[str]) -> Iterator[tuple[Annotated, bool]]:
    """Sentences that may well state one, and whether their abstract is about patients."""
    for pmid, passage in sample_abstracts(data, _SUSPECT, held_out=held_out):
        is_clinical = bool(_CLINICAL.search(passage.text))
        for index, text in enumerate(unlabelled_sentences(pmid, passage)):
            is_title_of_harm = index == 0 and _STRONG_CUE.search(passage.text)
            if len(text.passage.text) < 400 and (is_title_of_harm or _ANY_CUE.search(text.passage.text)):
                yield text, is_clinical


def _read_documents(path: Path, types: Mapping[str, str]) -> list[Annotated]:
    """The drugs and diseases, with the relations between concepts only."""
    texts = read_pubtator(path).texts
    return [replace(renamed(text, types, {}), concept_relations=text.concept_relations) for text in texts]


def _with_mention_relations(text: Annotated, trees: Mapping[str, tuple[str, ...]]) -> Annotated:
    """Project relations between concepts onto their mentions.

    Annotators kept only the most specific effect, so a broader one is unjudged, not unrelated.
    """
    kinds = {frozenset(pair): kind for kind, *pair in text.concept_relations or ()}

    def kinds_between(drug: Entity, disease: Entity) -> set[str | None]:
        return {kinds.get(frozenset(pair)) for pair in product(drug.concepts, disease.concepts)}

    drugs, diseases = ([e for e in text.entities if e.type == kind] for kind in ("Drug", "Disease"))
    relations, unjudged = {}, set()
    for drug in drugs:
        effects = [d for d in diseases if kinds_between(drug, d) & {"CID", "Positive_Correlation"}]
        effect_trees = {tree for effect in effects for c in effect.concepts for tree in trees.get(c, ())}
        for disease in diseases:
            own_trees = tuple(tree for concept in disease.concepts for tree in trees.get(concept, ()))
            is_broader = any(tree.startswith(own_trees) for tree in effect_trees)
            if disease in effects:
                relations[drug, disease] = "adverse_effect"
            elif (
                is_broader
                or _ANY_TOXICITY in disease.concepts
                or not (drug.concepts and disease.concepts)
                or "Association" in kinds_between(drug, disease)
                or re.fullmatch(r"[ -]induced (\w+ )?", text.passage.text[drug.end : disease.start][:40])
            ):
                unjudged.add((drug, disease))
    return replace(text, relations=relations, unjudged=frozenset(unjudged))
