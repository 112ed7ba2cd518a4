"""The whole `jre mine` command beside spaCy's small pipeline, on the same texts and cores."""

import argparse
import json
import tempfile
from pathlib import Path

from measuring import OLD, RECENT, measure, mine, relations_in, texts_of

from pipelines.runners.options import usable_cores

SPACY = """
import json, sys, spacy
nlp = spacy.load("en_core_web_sm", exclude=["lemmatizer"])
docs = nlp.pipe(json.load(open(sys.argv[1])), n_process=int(sys.argv[2]), batch_size=64)
print(f"spaCy {spacy.__version__}, {sum(map(len, docs)):,} tokens")
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--spacy-python", help="a Python with spaCy and en_core_web_sm; without it, only jre runs"
)
parser.add_argument("--screen", action="store_true", help="also mine with no screen, and count what it loses")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    for title, files in ("1970s", [OLD]), ("2021", RECENT):
        ours = mine(*files, "-o", folder / title)
        steps = ours.summary["step_seconds"]
        print(f"jre, {title}, {usable_cores()} cores: {ours.summary['records']:,} records in {ours}")
        print(f"  {ours.summary['relations']:,} relations; core-seconds in each step: {steps}")

    if arguments.spacy_python:
        (folder / "texts.json").write_text(json.dumps(texts_of(RECENT)))
        theirs = measure(arguments.spacy_python, "-c", SPACY, folder / "texts.json", usable_cores())
        print(f"{theirs.output.strip()}: {theirs}\njre is {theirs.seconds / ours.seconds:.1f} times as fast")

    if arguments.screen:
        print(f"jre with no screen: {mine(*RECENT, '-o', folder / 'all', '--no-screen')}")
        screened = relations_in(folder / "2021")
        for predicate, rows in sorted(relations_in(folder / "all").items()):
            kept = len(rows & screened[predicate])
            print(f"  {predicate}: the screen keeps {kept:,} of {len(rows):,} ({kept / len(rows):.1%})")
