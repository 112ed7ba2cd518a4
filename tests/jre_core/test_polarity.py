import pytest
import torch

from jre_core import Passage
from jre_core.polarity import polarity
from jre_core.syntax.parsers import load_parser
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import tokenize


def stance(text, a, b):
    tokens = tokenize(split_sentences([Passage(text)]))
    words = tokens.words(0)
    tree = load_parser(None, torch.device("cpu")).parse(tokens).tree(0, words)
    found = polarity(tree, *(range(words.index(word), words.index(word) + 1) for word in (a, b)))
    return "denied" if found.denied else "hedged" if found.hedged else "stated"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cisplatin caused deafness.", "stated"),
        ("Cisplatin did not cause deafness.", "denied"),
        ("Cisplatin didn't cause deafness.", "denied"),
        ("Cisplatin never caused deafness.", "denied"),
        ("Cisplatin caused no deafness.", "denied"),
        ("Cisplatin caused no nausea or deafness.", "denied"),
        ("Cisplatin caused neither nausea nor deafness.", "denied"),
        ("Cisplatin failed to induce deafness.", "denied"),
        ("Cisplatin was given without deafness.", "denied"),
        ("Cisplatin was unrelated to deafness.", "denied"),
        ("Cisplatin did not increase the risk of deafness.", "denied"),
        ("No patient developed deafness after Cisplatin.", "denied"),
        ("None of the patients treated with Cisplatin developed deafness.", "denied"),
        ("There was no evidence that Cisplatin causes deafness.", "denied"),
        ("We found no association between Cisplatin and deafness.", "denied"),
        ("No cases of Cisplatin-induced deafness were observed.", "denied"),
        ("Cisplatin-induced deafness was not observed.", "denied"),
        ("Gentamicin, but not Cisplatin, caused deafness.", "denied"),
        ("Cisplatin caused nausea but not deafness.", "denied"),
        ("Cisplatin, but not gentamicin, caused deafness.", "stated"),
        ("Cisplatin caused deafness but not nausea.", "stated"),
        ("Cisplatin did not cause nausea but induced deafness.", "stated"),
        ("Cisplatin not only caused deafness but also nausea.", "stated"),
        ("Cisplatin-induced deafness was not prevented by zinc.", "stated"),
        ("Cisplatin-induced deafness has not been reported previously.", "stated"),
        ("A boy with no history of illness developed deafness after Cisplatin.", "stated"),
        ("The deafness did not resolve after withdrawal of Cisplatin.", "stated"),
        ("Cisplatin may cause deafness.", "hedged"),
        ("We report deafness possibly caused by Cisplatin.", "hedged"),
        ("These data suggest that Cisplatin causes deafness.", "hedged"),
        ("We asked whether Cisplatin causes deafness.", "hedged"),
        ("Does Cisplatin cause deafness?", "hedged"),
        ("Cisplatin-induced deafness cannot be excluded.", "hedged"),
        ("Zinc may prevent Cisplatin-induced deafness.", "stated"),
    ],
)
def test_drug_statements(text, expected):
    assert stance(text, "Cisplatin", "deafness") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Brucella was isolated from cheese.", "stated"),
        ("Brucella was not recovered from cheese.", "denied"),
        ("Brucella was absent from cheese.", "denied"),
        ("The cheese was negative for Brucella.", "denied"),
        ("The cheese was free of Brucella.", "denied"),
        ("No Brucella was found in cheese.", "denied"),
        ("Brucella was found in milk but not in cheese.", "denied"),
        ("Brucella was found in cheese but not in milk.", "stated"),
        ("Gram-negative Brucella was found in cheese.", "stated"),
    ],
)
def test_habitat_statements(text, expected):
    assert stance(text, "Brucella", "cheese") == expected
