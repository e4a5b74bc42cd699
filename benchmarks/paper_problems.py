"""Are real Word papers split into their problems, each with its own answer and no answer in its question?

The checks do not use the loaders' markers. They look at the results for signs that only a right split can give.
"""

import csv
import re
from collections import Counter
from pathlib import Path

from benchmarks.measuring import print_table
from loaders.model import Document
from loaders.reading import Options, load
from loaders.source import Source

DATA = (Path(__file__).parents[2] / "shared" / "data").resolve()

_GIVES_AWAY = re.compile(r"[【\[](?:答案|解析|详解|分析|点睛)|故选|故答案|参考答案|[(（]\s+[A-D]{1,4}\s+[)）]")
_LETTERS = re.compile(r"(?:[【\[]答案[】\]])?\s*([A-E]{1,5})[;；]?")
_CHOSEN = re.compile(r"(?:故选|答案[选为])[：:]?\s*([A-E]{1,5})(?![A-Za-z])")


def text_of(problem: Document, *roles: str) -> str:
    return "\n".join(paragraph.text for paragraph in problem.paragraphs if paragraph.role in roles)


def has_own_answer(problem: Document) -> bool:
    """One answer for the problem or for each part. A choice's letters are its options', and its solution's."""
    answers = Counter(part.subquestion for part in problem.paragraphs if re.match(r"[【\[]答案", part.text))
    if not problem.has_answer or any(count > 1 for count in answers.values()):
        return False
    if not (letters := _LETTERS.fullmatch(text_of(problem, "answer"))) or not (options := text_of(problem, "option")):
        return True
    chosen = _CHOSEN.findall(text_of(problem, "solution"))
    return set(letters[1]) <= {line[0] for line in options.split("\n") if line} and chosen[-1:] in ([], [letters[1]])


def row_of(path: Path, listed: str) -> tuple[object, ...]:
    found = load(Source(path, path.parent, path.name), Options())
    problems = [document for document in found if isinstance(document, Document) and document.is_problem]
    return (
        path.name,
        int(listed) if listed else "",
        len(problems),
        sum(problem.has_answer for problem in problems),
        sum(map(has_own_answer, problems)),
        sum(bool(_GIVES_AWAY.search(text_of(problem, "stem", "option", ""))) for problem in problems),
        sum(bool(problem.problems[0].guess) for problem in problems),
    )


def main() -> None:
    with (DATA / "papers.tsv").open(encoding="utf-8") as table:
        papers = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [
        row_of(DATA / "papers" / paper["file"], paper["problems"])
        for paper in papers
        if paper["file"].endswith((".docx", ".doc"))
    ]
    header = ("Paper", "Listed", "Problems", "With an answer", "Their own", "Answer in the question", "End unsure")
    print_table("Problems", header, rows)
    counted = [row for row in rows if row[1]]
    print(f"{sum(row[1] == row[2] for row in counted)} of {len(counted)} papers give their listed number of problems.")


if __name__ == "__main__":
    main()
