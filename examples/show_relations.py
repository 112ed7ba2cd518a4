"""Prints a dataset's relations, using pyarrow alone: python examples/show_relations.py OUT"""

import sys

import pyarrow.dataset as ds

for table in "relations", "negated":
    print(f"\n{table}/")
    for row in ds.dataset(f"{sys.argv[1]}/{table}").to_table().to_pylist():
        claim = f"{row['subject_text']} --{row['predicate']}--> {row['object_text']}"
        print(f"  {row['doc_id']}  {row['score']:.2f}  {claim}{'  (suspected)' * row['hedged']}")
