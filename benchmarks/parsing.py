"""How much of each corpus is parsed whole, and how fast: python -m benchmarks.parsing [--sample N] [--failures N]."""

import argparse
import gzip
import random
import time
from collections.abc import Callable
from pathlib import Path

from formulas.notation import read_span
from loaders.files import find_files
from loaders.model import Document
from loaders.reading import Options, load
from loaders.source import Source

DATA = Path(__file__).parents[2] / "shared" / "data"
_PEER_SAMPLE = 2000


def school_spans(path: Path) -> list[str]:
    """The marked-up maths of a corpus, as the loaders find it."""
    sources = [source for source in find_files([path]) if isinstance(source, Source)]
    documents = [item for source in sources for item in load(source, Options()) if isinstance(item, Document)]
    paragraphs = [paragraph for document in documents for paragraph in document.paragraphs]
    return [p.text[span.start : span.end] for p in paragraphs for span in p.formulas if span.origin == "markup"]


def corpora(data: Path) -> dict[str, list[str]]:
    """Every maths span of each corpus, repeats included."""
    with gzip.open(data / "formulas" / "pool.tsv.gz", "rt", encoding="utf-8", newline="\n") as lines:
        pool = [line.rstrip("\n").split("\t", 1)[1] for line in lines]
    return {name: school_spans(data / f"{name}.jsonl.gz") for name in ("school-zh", "school-en")} | {"pool": pool}


def microseconds(read: Callable[[str], object], spans: list[str]) -> float:
    started = time.process_time()
    for span in spans:
        read(span)
    return (time.process_time() - started) / len(spans) * 1e6


def report(name: str, spans: list[str], options: argparse.Namespace) -> None:
    from pylatexenc.latexwalker import LatexWalker

    distinct = list(dict.fromkeys(spans))
    random.Random(0).shuffle(distinct)
    distinct = distinct[: options.sample]
    started = time.process_time()
    problems = {span: reading.fault for span in distinct if not (reading := read_span(span)).parsed}
    each = (time.process_time() - started) / len(distinct) * 1e6
    measured = set(distinct)
    repeated = [span in problems for span in spans if span in measured]
    common = distinct[:_PEER_SAMPLE]
    ratio = microseconds(lambda span: LatexWalker(span).get_latex_nodes(), common) / microseconds(read_span, common)
    print(
        f"{name}: {1 - len(problems) / len(distinct):.2%} of {len(distinct):,} distinct spans parsed whole"
        f" ({1 - sum(repeated) / len(repeated):.2%} with repeats), {each:.0f} µs each,"
        f" {ratio:.1f} times as fast as pylatexenc"
    )
    for span, problem in list(problems.items())[: options.failures]:
        print(f"    {span[:100]!r}: {problem}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--sample", type=int, help="read only this many distinct spans of each corpus")
    parser.add_argument("--failures", type=int, default=0, help="show this many spans that were not parsed")
    options = parser.parse_args()
    for name, spans in corpora(options.data).items():
        report(name, spans, options)


if __name__ == "__main__":
    main()
