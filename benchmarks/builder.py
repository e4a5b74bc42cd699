"""The precision of the ontology builder on a seeded sample of its synonyms and formula links.

    python -m benchmarks.builder [PATH]

builder_labels.tsv holds model-written verdicts, under a hash of each item. Items that it lacks are printed.
A synonym is right if both names mean the same, not only on that page.
A formula link is right if the formula defines or denotes the entry, or states a fact of it. It is wrong if it is
a condition, auxiliary notation, a step of a proof or another entry's.
"""

import argparse
import sys
from pathlib import Path

from kg.ontology.builder.building import Mined, mine_encyclopedia
from kg.vocabulary import digest

ENCYCLOPEDIA = Path(__file__).parents[2] / "shared" / "data" / "encyclopedia"
LABELS = Path(__file__).with_name("builder_labels.tsv")
SAMPLE = 100


def items_of(mined: Mined) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {"cue": [], "translation": []}
    for synonym, _, _ in mined.synonyms:
        pairs[synonym.kind].append(f"{synonym.head} = {synonym.name}")
    links = [
        f"{entry.names[0]} : {latex}"
        for entry, found in mined.entries.items()
        for latex in filter(None, (found.main, *found.equivalents, *found.others, *found.parts))
    ]
    return {"synonyms": pairs["cue"] + pairs["translation"], "synonyms from cues": pairs["cue"], "formula links": links}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", nargs="?", type=Path, default=ENCYCLOPEDIA)
    mined = mine_encyclopedia(parser.parse_args().path, lambda message: print(message, file=sys.stderr))
    labels = dict(line.split("\t") for line in LABELS.read_text(encoding="utf-8").splitlines())
    print(f"{len(mined.entries)} entries")
    for kind, items in items_of(mined).items():
        # Ordered by hash, so that a change to the rules keeps most of the sample.
        sample = dict(sorted({digest(item)[:10]: item for item in items}.items())[:SAMPLE])
        verdicts = [labels[key] for key in sample if key in labels]
        print(f"{kind}: {len(set(items))} found; {verdicts.count('right')} right of {len(verdicts)} judged")
        for key in sorted(sample.keys() - labels.keys()):
            print(f"{key}\t{sample[key]}", file=sys.stderr)


if __name__ == "__main__":
    main()
