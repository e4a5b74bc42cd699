"""Cells as the sheet shows them."""

import datetime
import io
import random

import openpyxl
import pytest

from loaders.banks.number_formats import shown

FORMATS = [
    (2 / 3, "# ?/?", "2/3"),
    (-1.25, "# ??/??", "-1 1/4"),
    (1.25, "?/?", "5/4"),
    (0.5, "# ?/8", "4/8"),
    (0.3, "# ?/10", "3/10"),
    (2, "# ?/?", "2"),
    (1.005, "0.00", "1.01"),
    (0.5, "#.0#", ".5"),
    (-0.001, "0.0_ ", "0.0"),
    (7, "000", "007"),
    (1234567.8, "#,##0", "1,234,568"),
    (1234567, '0.0,,"M"', "1.2M"),
    (-5, '0.0"元";[Red]\\(0.0\\)', "(5.0)"),
    (0, '0;-0;"零"', "零"),
    (0.075, "0.0%", "7.5%"),
    (75, "0\\%", "75%"),
    (9.96e7, "0.0E+00", "1.0E+08"),
    (9.1e-31, "0.00E+00", "9.10E-31"),
    (47000, "##0.0E+0", "47.0E+3"),
    (0.1 + 0.2, "General", "0.3"),
    (3, 'General" N"', "3 N"),
    (3, ";;;", "3"),
    (90, '[>=60]"及格";0', "及格"),
    (12, "[$¥-804]0.00", "¥12.00"),
    (datetime.time(2, 5), "h:mm", "2:05"),
    (datetime.time(14, 5, 9), "h:mm:ss AM/PM", "2:05:09 PM"),
    (datetime.timedelta(hours=27, minutes=8), "[h]:mm", "27:08"),
    (datetime.timedelta(seconds=62.5), "mm:ss.0", "01:02.5"),
    (datetime.datetime(2025, 3, 4), "m/d", "3/4"),
    (datetime.datetime(2025, 3, 4), 'yyyy"年"mm"月"d"日";@', "2025年03月4日"),
    (datetime.datetime(2025, 3, 4), "d-mmm", "4-Mar"),
]


def workbook(rows, merged=(), formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(("value", "code", "text"), FORMATS)
def test_number_formats(value, code, text):
    assert shown(value, code) == text


def test_any_format_shows_something():
    chance = random.Random(0)
    pieces = [*'0#?.,%/;"\\_*@ 18-ymdhs', "E+", "[h]", "[>1]", "General", "AM/PM"]
    for _ in range(5_000):
        value = chance.choice((0, 1, -1)) * chance.random() * 10 ** chance.choice((-300, -3, 0, 3, 6, 300))
        assert shown(value, "".join(chance.choices(pieces, k=chance.randint(0, 9))))


def test_a_sheet_with_formats_merged_cells_and_formulas_that_were_never_calculated(read):
    rows = [["题库"], ["题干", "答案", "章节"], ["甲", 0.2, "分数"], ["乙", False], ["=A3", "=1+1"], ["丙", 1, "=C3"]]
    loaded = read("a.xlsx", workbook(rows, ["A1:C1", "C3:C4"], {"B3": "# ?/?"}))
    assert loaded.texts == ["甲", "1/5", "乙", "FALSE", "丙", "1"]
    assert [dict(document.metadata).get("章节") for document in loaded.documents] == ["分数", "分数", None]
    assert [(fault.kind, fault.place[-5:]) for fault in loaded.problems] == [("record", "row 5"), ("note", "row 6")]


@pytest.mark.parametrize(
    "header",
    [["题干", "选项1", "选项2", "正确选项", "图片"], ["Question", "Choice 1", "Choice 2", "Correct Option", "Image"]],
)
def test_numbered_options_and_a_missing_picture(read, header):
    loaded = read("a.xlsx", workbook([header, ["哪个是矢量", "质量", "速度", "B", "gone.png"]]))
    assert list(zip(loaded.roles, loaded.texts, strict=True))[1:] == [("option", "A. 质量\nB. 速度"), ("answer", "B")]
    assert [(fault.kind, "gone.png" in fault.cause) for fault in loaded.problems] == [("figure", True)]


def test_a_question_may_quote_a_solution(read):
    loaded = read("a.csv", '题目,答案\n"小明这样做：\n解：3x=6，x=3。\n他错在哪里？",除法')
    assert set(loaded.roles[:-1]) == {"stem"} and loaded.roles[-1] == "answer"
