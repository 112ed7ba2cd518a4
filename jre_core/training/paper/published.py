"""The paper's figures, as precision, recall and F1 unless said."""

TABLE_3 = {"entities": (82.7, 86.7, 84.6), "relations": (67.5, 75.8, 71.4)}
# F1 on the test set, by the official scorer.
TABLE_4 = {"all": 28.4, "Habitat": 29.2, "Geographical": 20.5, "within a sentence": 35.1}

# Tables 6, 7 and 8, by task, then what is scored, then variant.
ABLATIONS = {
    "ade": {
        "entities": {
            "word": (80.1, 83.6, 81.8),
            "+char": (80.2, 84.0, 82.1),
            "+pos": (80.5, 84.7, 82.5),
            "+label": (82.5, 85.5, 84.0),
            "all": (82.4, 86.4, 84.3),
            "pipeline": (79.6, 83.5, 81.5),
        },
        "relations": {
            "word": (62.7, 69.9, 66.1),
            "+dep": (63.3, 71.0, 66.9),
            "+entity": (63.4, 71.2, 67.1),
            "all": (67.3, 75.7, 71.3),
            "pipeline": (62.5, 69.9, 66.0),
        },
    },
    "bb": {
        "entities": {
            "word": (67.1, 56.7, 61.4),
            "+char": (66.4, 59.4, 62.7),
            "+pos": (69.4, 60.8, 64.8),
            "+label": (66.1, 59.5, 62.6),
            "all": (68.0, 63.4, 65.6),
            "pipeline": (67.2, 52.0, 58.6),
        },
        "relations": {
            "word": (34.5, 20.4, 25.6),
            "+dep": (42.0, 19.9, 27.0),
            "+entity": (34.1, 24.7, 28.6),
            "all": (42.7, 25.2, 31.7),
            "pipeline": (26.6, 17.7, 21.2),
        },
    },
}

# Tables 9 and 10: percentages, in the order of `evaluation`'s kinds of error.
ERRORS = {
    "entity_errors": {"ade": (55.3, 1.3, 42.1, 1.3), "bb": (37.1, 3.6, 55.7, 3.6)},
    "relation_errors": {"ade": (55.7, 3.1, 40.7, 0.5), "bb": (22.7, 15.2, 43.7, 18.4)},
}

TABLE_11 = {
    "ade": {"co-occurrence": (97.3, 100, 98.6), "gold mentions": (97.5, 99.9, 98.7)},
    "bb": {"co-occurrence": (34.9, 72.5, 47.1), "gold mentions": (58.7, 43.6, 50.0)},
}
