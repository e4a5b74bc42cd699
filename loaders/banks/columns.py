"""What do the columns of a question bank mean?"""

import hashlib
import re
import unicodedata
from functools import lru_cache

from loaders import figures
from loaders.documents.markdown import add_markdown
from loaders.limits import Unreadable
from loaders.model import Role
from loaders.piece import Options, Record
from loaders.text.manuscript import Manuscript

# Earlier names win where only one column can serve, as for the id.
FIELDS = {
    "id": "id docid qid uid uuid questionid problemid itemid 题目id 试题id 题目编号 试题编号 编号 編號",
    "title": "title 标题 题名 题目标题 题目名称 標題",
    "text": "text content contents body markdown 正文 内容 文本 內容",
    "question": "question problem stem questiontext problemtext prompt "
    "题目 题干 试题 问题 题面 题目内容 试题内容 题干内容 题目描述 題目 題幹 試題 問題",
    "options": "options choices option 选项 备选项 备选答案 选择项 选项内容 選項",
    "answer": "answer answers finalanswer correctanswer 答案 参考答案 正确答案 标准答案 參考答案 正確答案",
    "solution": "solution solutions analysis explanation rationale "
    "解析 解答 详解 答案解析 试题解析 题目解析 解题过程 分析 题解 題解 詳解",
    "figure": "image images figure figures picture img 图片 配图 插图 图 圖片",
}
_FIELD_OF = {name: field for field, names in FIELDS.items() for name in names.split()}
_ROLES: dict[str, Role] = {
    "text": "",
    "question": "stem",
    "options": "option",
    "answer": "answer",
    "solution": "solution",
}
_OPTION_COLUMN = re.compile(r"(?:选项|選項|option|choice)?([a-h])(?:选项|選項)?")
_NOISE = re.compile(r"[(\[].*[)\]]$|[\s_*:\ufeff\u200b-]")
_LETTERED = re.compile(r"\s*[(（]?[A-H]\s*[.．、:：)）]")


@lru_cache(maxsize=4096)
def _key(column: str) -> str:
    """`题干（必填）`, `Question_ID` and ` ＩＤ ` name the usual columns."""
    return _NOISE.sub("", unicodedata.normalize("NFKC", column[:100]).casefold().strip())


@lru_cache(maxsize=256)
def fields_of(columns: tuple[str, ...], options: Options) -> tuple[str, ...]:
    """The field that each column fills; "" for metadata."""
    chosen = {_key(column): field for field, column in options.columns}
    keys = [_key(column) for column in columns]
    lettered = {letter[1] for key in keys if (letter := _OPTION_COLUMN.fullmatch(key))} >= {"a", "b"}
    fields = []
    for key in keys:
        usual = _FIELD_OF.get(key) or ("options" if lettered and _OPTION_COLUMN.fullmatch(key) else "")
        fields.append(chosen.get(key) or ("" if usual in chosen.values() else usual))
    for single in ("id", "title"):
        names = FIELDS[single].split()
        rivals = [index for index, field in enumerate(fields) if field == single]
        for index in sorted(rivals, key=lambda index: names.index(keys[index]) if keys[index] in names else -1)[1:]:
            fields[index] = ""
    return tuple("" if field == "metadata" else field for field in fields)


def has_text(columns: tuple[str, ...], options: Options) -> bool:
    return not {"text", "question"}.isdisjoint(fields_of(columns, options))


def no_text_column(columns: tuple[str, ...]) -> Unreadable:
    names = ", ".join(column[:30] for column in columns[:12] if column) or "none"
    return Unreadable(f"no column holds the text (columns: {names}); name one with --column text=NAME")


def lettered(letter: str, option: str) -> str:
    return option if _LETTERED.match(option) else f"{letter.upper()}. {option}"


def _by_field(record: Record, options: Options) -> dict[str, list[tuple[str, str]]]:
    cells: dict[str, list[tuple[str, str]]] = {}
    fields = fields_of(tuple(column for column, _ in record.cells), options)
    for field, (column, value) in zip(fields, record.cells, strict=True):
        if value and not value.isspace():
            cells.setdefault(field, []).append((column, value))
    return cells


def references(record: Record, options: Options) -> list[str]:
    """The local pictures that a record names, in its text or in a column of their own."""
    names = [name for _, value in record.cells for name in figures.references(value)]
    if "figure" in fields_of(tuple(column for column, _ in record.cells), options):
        names += (value.strip() for _, value in _by_field(record, options).get("figure", ()))
    return [name for name in names if not figures.is_remote(name)]


def read_record(record: Record, options: Options, manuscript: Manuscript) -> str:
    """Fill the manuscript from the record, and return the document's id."""
    cells = _by_field(record, options)
    columns = tuple(column for column, _ in record.cells)
    if not has_text(columns, options):
        raise no_text_column(columns)
    if cells.keys().isdisjoint((*_ROLES, "title", "figure")):
        raise Unreadable("its text is empty; fill it in or delete it")
    answered = "answer" in cells or "solution" in cells
    for field, role in _ROLES.items():
        values = [_labelled(column, value) if field == "options" else value for column, value in cells.get(field, ())]
        if values:
            # A lone question column may hold the solution too, so its roles are left to the markers.
            role = role if field not in ("text", "question") else "stem" if answered else ""
            text = ("\n" if field == "options" else "\n\n").join(values)
            add_markdown(text.replace("\r\n", "\n").replace("\r", "\n"), manuscript, role=role)
        if field == "question":
            for _, name in cells.get("figure", ()):
                manuscript.add(manuscript.picture(name), role="stem" if answered else "")
    for block in manuscript.blocks:
        block.line = record.line
    manuscript.title = cells["title"][0][1] if "title" in cells else ""
    manuscript.metadata += ((column.strip(), value.strip()) for column, value in cells.get("", ()))
    if "id" in cells:
        return cells["id"][0][1].strip()
    content = "\0".join(value.strip() for field in ("title", *_ROLES, "figure") for _, value in cells.get(field, ()))
    return f"{manuscript.file}#{hashlib.sha256(content.encode('utf-8', 'replace')).hexdigest()[:12]}"


def _labelled(column: str, option: str) -> str:
    letter = _OPTION_COLUMN.fullmatch(_key(column))
    return lettered(letter[1], option) if letter else option
