"""An invented corpus: who feeds on what, and who meets whom."""

import json
import random

ANIMALS = "otters herons badgers lizards sparrows beetles foxes trout rabbits owls".split()
FOODS = "berries seeds algae nectar acorns grass moss plankton".split()
PATTERNS = [
    ("In spring A eat F .", [("Eats", 0, 1)]),
    ("F are eaten by A at night .", [("Eats", 1, 0)]),
    ("The A walked past the F .", []),
    ("Sometimes A meet A near rivers .", [("Meets", 0, 1), ("Meets", 1, 0)]),
]


def sentences(count, seed):
    """In SpERT's layout."""
    chance = random.Random(seed)
    for _ in range(count):
        pattern, relations = chance.choice(PATTERNS)
        slots = pattern.split()
        yield {
            "tokens": [chance.choice({"A": ANIMALS, "F": FOODS}.get(slot, [slot])) for slot in slots],
            "entities": [
                {"type": {"A": "Animal", "F": "Food"}[slot], "start": at, "end": at + 1}
                for at, slot in enumerate(slots)
                if slot in ("A", "F")
            ],
            "relations": [{"type": name, "head": head, "tail": tail} for name, head, tail in relations],
        }


def write_spert(path, count, seed):
    path.write_text(json.dumps(list(sentences(count, seed))))
    return path


def write_brat(folder, text, annotations, name="doc"):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes("\n".join(annotations).encode())
    return folder
