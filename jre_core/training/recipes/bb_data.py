"""The corpora behind the `bb` model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from jre_core.text.sentences import sentence_spans
from jre_core.training.annotations import Annotated
from jre_core.training.corpora.brat import read_brat
from jre_core.training.recipes.word_classes import read_table
from jre_core.training.tasks import renamed

_TYPES = {
    "Bacteria": "Bacteria",
    "Microorganism": "Bacteria",
    "Habitat": "Habitat",
    "Geographical": "Geographical",
}
_BACTERIAL = re.compile(
    r"[a-z](?:bacter|bacill|cocc)|spiroch[ae]|clostridi|chlamydi|salmonell|coliform"
    r"|\b(?:M[RS]SA|VRE|[ESV]TEC|E[HPA]EC)\b"
)
_LABORATORY = re.compile(
    r"\bclon(?:ed|ing)|expressed in|expression in|overexpress|recombinant|transform(?:ed|ant)"
    r"|purified|homolog"
    r"|lipopolysacch|\bLPS\b|endotoxin|activit(?:y|ies) against|active against|\bMICs?\b|inhibited the growth"
    r"|mutagenic|\benzyme|ase\b from|polymerase (?!chain)|ribosom"
)
_FIGURATIVE = re.compile(r"(?:[-–]\w+)* (?:axis|barrier|function)")  # as in "gut-brain axis"
_FIELD = re.compile(r"isolate|infect|coloni[sz]|recovered|patients")
_PREDICATES = {"Lives_In": "lives_in"}


@dataclass(frozen=True)
class BbData:
    abstracts: list[Annotated]  # the 2016 training set
    passages: list[Annotated]  # what 2019 added, without its fungi, viruses and protists
    dev: list[Annotated]  # the 2016 development set
    taxon_words: frozenset[str]
    short_species: frozenset[tuple[str, str]]  # ("E", "coli")

    @property
    def held_out(self) -> frozenset[str]:
        return frozenset(text.pmid for text in self.dev)

    def names_a_bacterium(self, text: str) -> bool:
        return bool(
            _BACTERIAL.search(text)
            or not self.short_species.isdisjoint(re.findall(r"\b([A-Z])[a-z]{0,4}\.? ?([a-z]{3,})", text))
            or not self.taxon_words.isdisjoint(re.findall(r"[a-z]{4,}", text.lower()))
        )

    def corrected(self, text: Annotated) -> Annotated:
        """A teacher's labels, less other organisms, laboratory use and figures of speech."""
        is_about_bacteria = self.names_a_bacterium(text.passage.text)

        def is_bacterium(name: str) -> bool:
            is_strain_or_acronym = not re.search("[a-z]{3}", name) and follows_a_bacterium(name)
            return self.names_a_bacterium(name) or (is_about_bacteria and is_strain_or_acronym)

        def follows_a_bacterium(name: str) -> bool:
            before = text.passage.text.partition(name)[0]
            return self.names_a_bacterium(" ".join(before.split()[-3:]))

        figurative = {e for e in text.entities if _FIGURATIVE.match(text.passage.text, e.end)}
        kept = text.without(figurative).without(
            {e for e in text.entities if e.type == "Bacteria" and not is_bacterium(text.text_of(e))}
        )
        laboratory = [
            range(start, end)
            for start, end in sentence_spans(text.passage)
            if _LABORATORY.search(text.passage.text, start, end)
            and not _FIELD.search(text.passage.text, start, end)
        ]
        in_laboratory = {
            pair for pair in (*kept.relations, *kept.unjudged) if any(pair[0].start in s for s in laboratory)
        }
        relations = {pair: name for pair, name in kept.relations.items() if pair not in in_laboratory}
        return replace(kept, relations=relations, unjudged=kept.unjudged - in_laboratory)


def read_bb_data(data: Path) -> BbData:
    def read(name: str) -> list[Annotated]:
        texts = (renamed(text, _TYPES, _PREDICATES) for text in read_brat(data / "corpora" / name).texts)
        return [replace(text, pmid=re.findall(r"\d{4,}", text.pmid)[0]) for text in texts]

    taxa = list(read_table(data / "vocab/ncbi_taxonomy_prokaryotes.tsv.xz"))
    taxids = {row["taxid"] for row in taxa}
    names = (row["scientific_name"].lower() for row in taxa)
    taxon_words = frozenset(name for name in names if name.isalpha())
    synonyms = [row["name"] for row in read_table(data / "vocab/prokaryote_synonyms.tsv.xz")]
    species = [row["scientific_name"] for row in taxa if row["rank"] == "species"] + synonyms
    short_species = frozenset((name[0], name.split()[1]) for name in species if name.count(" ") == 1)

    abstracts, dev = (read(f"bb2016/BioNLP-ST-2016_BB-event+ner_{part}.zip") for part in ("train", "dev"))
    in_2016 = {text.pmid for text in abstracts + dev}

    def added_in_2019(part: str) -> Iterator[Annotated]:
        linked = {t.passage.text: t for t in read(f"bb2019/BioNLP-OST-2019_BB-norm+ner_{part}.zip")}
        for text in read(f"bb2019/BioNLP-OST-2019_BB-rel+ner_{part}.zip"):
            if text.pmid not in in_2016:
                microbes = [e for e in linked[text.passage.text].entities if e.type == "Bacteria"]
                # The table lacks unnamed species and merged ids, so a known genus counts too.
                named = (e for e in microbes if text.text_of(e).split()[0].lower() in taxon_words)
                prokaryotes = taxids.union(*(entity.concepts for entity in named))
                yield text.without({e for e in microbes if prokaryotes.isdisjoint(e.concepts)})

    return BbData(
        abstracts, [*added_in_2019("train"), *added_in_2019("dev")], dev, taxon_words, short_species
    )
