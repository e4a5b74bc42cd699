"""The subjects and the stages of schooling, and what people call them."""

import re
from typing import NamedTuple


class Called(NamedTuple):
    # What a filter or a heading calls it, besides its own English name. The Chinese name comes first.
    names: tuple[str, ...]
    # What gives it away in a title, a file name or a column.
    signs: str


SUBJECTS = {
    "mathematics": Called(("数学", "math", "maths"), r"数学|奥数|\bmath"),
    "physics": Called(("物理", "物理学"), r"物理|\bphysics"),
    "chemistry": Called(("化学",), r"化学|\bchemistry"),
}
# In the order of teaching.
STAGES = {
    "primary": Called(("小学",), r"小学|小升初|(?<![初高][中一二三])[一二三四五六1-6]年级|\bprimary\b"),
    "junior": Called(("初中",), r"初中|中考|初[一二三]|[七八九7-9]年级|\bjunior\b"),
    "senior": Called(("高中",), r"高中|高考|高[一二三]|必修|\bsenior\b|\bgaokao\b"),
    "university": Called(("大学",), r"大学(?!附)|考研|\buniversity\b"),
}


def called(name: str, table: dict[str, Called]) -> str:
    """The subject or stage of this name, if there is one."""
    return next((key for key, row in table.items() if name.lower() in (key, *row.names)), "")


def named_in(text: str, table: dict[str, Called]) -> str:
    """The one subject or stage that the text names, if it names just one."""
    found = [key for key, row in table.items() if re.search(row.signs, text, re.IGNORECASE)]
    return found[0] if len(found) == 1 else ""
