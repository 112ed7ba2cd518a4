"""Model-written sentence patterns, filled with names from the corpora.

Case reports seldom say that a drug helps, and never in the words of a trial, so these teach the
difference. D causes E and F. The drug T causes nothing, and the condition C is caused by no drug.
"""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import product

from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Entity

_CHOICES = {
    "lowered": "reduced|lowered|decreased|reduces|lowers|decreases|halved"
    "|significantly reduced|may reduce|did reduce",
    "lower": "a lower|a reduced|a decreased|a significantly lower|less",
    "raised": "increased|raised|increases|doubled|significantly increased|may increase",
    "higher": "a higher|an increased|a greater|a significantly higher|an elevated",
    "risk": "risk|incidence|rate|frequency|occurrence|odds",
    "eased": "alleviated|ameliorated|mitigated|relieved|improved|reversed|suppressed"
    "|inhibited|prevents|reduced"
    "|protected against|protects against|significantly ameliorates|counteracted|rescued|blocked|attenuates",
    "benefit": "efficacy|effectiveness|protective effect|preventive effect"
    "|therapeutic effect|benefit|use|role",
    "setting": "| in older adults| in this cohort| compared with placebo| in mice"
    "| after surgery| at one year",
    "use": "| use| therapy| treatment| exposure",
    "was": "was|is|has been|was also|were|were also|are",
}
_PATTERNS = """\
T{use} {lowered} the {risk} of C{setting}.
T{use} {lowered} the {risk} of C and C{setting}.
The {risk} of C was lower with T{setting}.
T{use} {was} associated with {lower} {risk} of C{setting}.
Patients given T had {lower} {risk} of C{setting}.
T{use} led to a reduction in C{setting}.
T {eased} C{setting}.
T{use} {eased} C and C{setting}.
C was relieved by T{setting}.
C resolved after T was started.
We assessed the {benefit} of T in C.
We studied the {benefit} of T on C{setting}.
T{use} resulted in remission of C{setting}.
C healed in most patients who received T.
T is given to prevent C.
Prophylaxis of C with T{setting}.
C unresponsive to T is common.
T {eased} D-induced E{setting}.
T{use} {eased} D-induced E and F{setting}.
T {eased} the E caused by D{setting}.
The {benefit} of T against D-induced E{setting}.
D-induced E was reduced by T{setting}.
D{use} {raised} the {risk} of E{setting}.
D{use} {raised} the {risk} of E and F{setting}.
The {risk} of E was higher with D{setting}.
D{use} {was} associated with {higher} {risk} of E{setting}.
D{use} {was} associated with E{setting}.
Patients given D had {higher} {risk} of E{setting}.
D {eased} C but caused E{setting}.
D {lowered} the {risk} of C but {raised} the {risk} of E.
In patients with C, side effects of D included E and F.
Toxicities related to D in C were E and F.""".splitlines()
_TYPES = {"D": "Drug", "T": "Drug", "E": "Disease", "F": "Disease", "C": "Disease"}


def patterned_sentences(texts: Sequence[Annotated], count: int) -> Iterator[Annotated]:
    """Any name can fill any role, so only the wording tells help from harm."""
    chance = random.Random(0)
    names = {
        kind: sorted(
            {name for t in texts for e in t.entities if e.type == kind and _is_plain(name := t.text_of(e))}
        )
        for kind in ("Drug", "Disease")
    }
    for _ in range(count):
        pattern = re.sub(
            r"{(\w+)}", lambda slot: chance.choice(_CHOICES[slot[1]].split("|")), chance.choice(_PATTERNS)
        )
        text = ""
        by_role: dict[str, list[Entity]] = {role: [] for role in _TYPES}
        for part in re.split(r"\b([DTEFC])\b", pattern):
            if part in _TYPES:
                name = chance.choice(names[_TYPES[part]])
                by_role[part].append(Entity(len(text), len(text) + len(name), _TYPES[part]))
                part = name
            text += part
        relations = dict.fromkeys(product(by_role["D"], by_role["E"] + by_role["F"]), "adverse_effect")
        entities = tuple(entity for group in by_role.values() for entity in group)
        yield Annotated("", Passage(text[0].upper() + text[1:]), entities, relations)


def _is_plain(name: str) -> bool:
    return re.fullmatch(r"[a-z]{3,}( [a-z]{3,}){0,2}", name) is not None
