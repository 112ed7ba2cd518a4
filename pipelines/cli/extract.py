"""`jre extract`."""

import io
import json
import sys
from argparse import Namespace
from dataclasses import asdict

from pipelines.cli.models import load_extractor
from pipelines.errors import UsageError
from pipelines.records import MAX_RECORD_CHARACTERS
from pipelines.terminal import print_table


def run(arguments: Namespace) -> int:
    text = _text(arguments.text)
    (result,) = load_extractor(arguments).extract([text])
    if arguments.json:
        found = {
            "relations": [r.as_row() for r in result.relations],
            "negated": [r.as_row() for r in result.negated],
        }
        if arguments.entities:
            found["entities"] = [asdict(mention) for mention in result.mentions]
        print(json.dumps(found, indent=2))
        return 0

    rows = [
        (
            r.subject.text,
            r.predicate,
            r.object.text,
            f"{r.score:.2f}",
            "denied" if r.negated else "suspected" if r.hedged else "stated",
        )
        for r in (*result.relations, *result.negated)
    ]
    if rows:
        print_table(("subject", "predicate", "object", "score", "status"), rows)
    else:
        print("No relation found.")
    if arguments.entities:
        mentions = [(m.text, m.type, str(m.start), str(m.end), f"{m.score:.2f}") for m in result.mentions]
        print_table(("mention", "type", "start", "end", "score"), mentions)
    return 0


def _text(argument: str | None) -> str:
    if argument in (None, "-") and sys.stdin.isatty():
        raise UsageError("give a text, or pipe one in")
    try:
        if argument is None or argument == "-":
            argument = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", newline="").read(
                MAX_RECORD_CHARACTERS + 1
            )
        argument.encode()
    except UnicodeError as error:
        raise UsageError("the text is not UTF-8") from error
    if len(argument) > MAX_RECORD_CHARACTERS:
        raise UsageError(f"the text is over the limit of {MAX_RECORD_CHARACTERS:,} characters: use jre mine")
    return argument
