"""The corpora that `benchmarks.speed` indexes. Each is made once, the same every time, and kept in .benchmarks/."""

import gzip
import json
import random
import re
import string
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from benchmarks.approach0 import CACHE, DATA, collection

SCHOOL = DATA.parent / "school-zh.jsonl.gz"
FOLDER = CACHE / "corpora"
# Some spellings are one formula, so a million distinct formulas take more than a million.
MILLION_SPELLINGS = 1_100_000

Record = dict[str, str]

MATHS = re.compile(r"\$\$?[^$]+\$\$?")
# First what must stay as it is: environments, commands, entities, words and exponents.
_SYMBOL = re.compile(r"(\\(?:begin|end)(?:\{[^{}]*\})+|\\[a-zA-Z]+|&#?\w+;|[a-z]{3,}|l[ng]|\^\{?\d)|[a-zA-Z1-9]")


def school_records() -> list[Record]:
    with gzip.open(SCHOOL, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def variation(seed: int) -> Callable[[str], str]:
    """Swaps the letters and the digits of a formula, one for one. Seed 0 changes nothing."""
    swaps = {}
    for symbols in (string.ascii_lowercase, string.ascii_uppercase, "123456789") if seed else ():
        swaps |= dict(zip(symbols, random.Random(seed).sample(symbols, len(symbols)), strict=True))
    return lambda latex: _SYMBOL.sub(lambda found: found[1] or swaps.get(found[0], found[0]), latex)


def _bank(name: str, records: Iterable[Record]) -> Path:
    path = FOLDER / f"{name}.jsonl"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".part").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.with_suffix(".part").replace(path)
    return path


def school_sample(every: int) -> Path:
    return _bank(f"school-{every}", school_records()[::every])


def varied_records(copies: int = 10) -> Iterator[Record]:
    """The school corpus, and copies with other letters and digits in their formulas."""
    school = school_records()
    for copy in range(copies):
        vary = variation(copy)
        for record in school:
            text = MATHS.sub(lambda found: vary(found[0]), record["text"])  # noqa: B023 (used at once)
            yield record | {"id": f"{record['id']}-{copy}", "text": text}


def tenfold() -> Path:
    return _bank("tenfold", varied_records())


def formulas() -> Path:
    """Those that Approach0 indexes, one a document."""
    return _bank("formulas", ({"id": name, "text": f"$${latex}$$"} for name, latex in collection()))


def million() -> Path:
    """The whole pool of formulas and variations of it, ten to a document."""

    def records() -> Iterator[Record]:
        pool = [latex for _, latex in collection(whole_pool=True)]
        spellings: dict[str, None] = {}
        for seed in count():
            spellings |= dict.fromkeys(map(variation(seed), pool))
            if len(spellings) >= MILLION_SPELLINGS:
                break
        remaining = iter(spellings)
        for number in range(MILLION_SPELLINGS // 10):
            yield {"id": f"m{number}", "text": "\n\n".join(f"$${latex}$$" for latex in islice(remaining, 10))}

    return _bank("million", records())


def write_files(folder: Path, files: int) -> list[Path]:
    """The school corpus, dealt out into Markdown files, a hundred to a folder."""
    records = school_records()
    paths = [folder / f"{number // 100:03}" / f"{number}.md" for number in range(files)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"# {r['title']}\n\n{r['text']}\n\n" for r in records[number::files]), encoding="utf-8")
    return paths
