"""Finds the cells of a table that was written as lines with bars, as LaTeX and HTML inside other text are."""

import re
from dataclasses import replace

from loaders.model import Cell, Paragraph

_BAR = re.compile(r"(?:^| )\|(?= |$)")


def with_cells(paragraph: Paragraph) -> Paragraph:
    text = paragraph.text
    if paragraph.cells or " | " not in text or "\n" not in text:
        return paragraph
    letters = list(text)
    for start, end, _ in paragraph.formulas:
        letters[start:end] = "x" * (end - start)
    cells, position = [], 0
    for row, line in enumerate("".join(letters).split("\n")):
        bars = list(_BAR.finditer(line))
        if not bars:
            return paragraph
        for start, end in zip(
            [0, *(bar.end() + 1 for bar in bars)], [*(bar.start() for bar in bars), len(line)], strict=True
        ):
            cells.append(Cell(row, position + min(start, end), position + end))
        position += len(line) + 1
    return replace(paragraph, cells=tuple(cells))
