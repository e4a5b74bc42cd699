"""What the built-in ontology costs beside another: `python -m benchmarks.ontology_cost OTHER/ontology.ttl`.

The same code indexes the school corpus and answers cold searches with each. Times are CPU times, with warm caches.
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.corpora import SCHOOL
from benchmarks.measuring import duration, measure_gougu, print_table
from tests.support.servers import SAMPLE

QUERIES = ("余弦定理", "动量守恒定律", "a^2+b^2=c^2", "斜面 F=ma", "等差数列")


def costs(ontology: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, GOUGU_ONTOLOGY=ontology):
        measure_gougu("index", SAMPLE, "--store", Path(scratch, "warm"))
        store = Path(scratch, "school")
        indexing = measure_gougu("index", SCHOOL, "--store", store).cpu_seconds
        return indexing, median(measure_gougu("search", query, "--store", store).cpu_seconds for query in QUERIES)


def main(other: str) -> None:
    pairs = zip(("Index the school corpus", "A cold search"), costs(""), costs(other), strict=True)
    rows = [[work, duration(own), duration(theirs), f"{own / theirs:.2f}"] for work, own, theirs in pairs]
    print_table("The ontology's cost", ["Work", "Built in", "The other", "Ratio"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
