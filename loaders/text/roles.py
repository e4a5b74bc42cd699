"""Is this block a problem's stem, its options, its answer or its solution?"""

import re

from loaders.model import Role
from loaders.text.manuscript import Block, Manuscript
from loaders.text.tokens import count_lines

_ANSWER = "(?:参考|正确|标准)?答案"
_SOLUTION = "(?:试题|答案)?解析|解答|详解|分析|点评|点睛|方法点睛|考点|思路|解题思路|题解|小问\\d+详解"
_INDENT = r"[ \t\xa0\u3000]{0,20}+"
_MARKER = re.compile(
    rf"{_INDENT}(?:[(（]\d[)）] ?)?(?:"
    rf"(?P<answer>[【\[]{_ANSWER}[】\]]|(?:{_ANSWER}|答|(?i:(?:final |correct )?answers?|ans)) ?[:：])"
    rf"|(?P<solution>[【\[](?:{_SOLUTION}|解|证明)[】\]]|(?:{_SOLUTION}|解|解法.) ?[:：]"
    r"|(?i:solution|explanation)(?: \d)? ?(?:[:：.]|$))"
    r"|(?P<stem>【(?:题目|题干|题文|例题? ?\d*)】)"
    r"|(?P<option>[(（]?[AＡ] ?[.．、)）]))"
)
_NEXT_OPTION = re.compile(r"\s*[(（]?[B-HＢ-Ｈ]\s*[.．、)）]")
_SECOND_OPTION = re.compile(r"(?<![A-Za-z])[BＢ]\s*[.．、)）]")
_THIRD_OPTION = re.compile(r"\s[(（]?[CＣ]\s*[.．、)）]")
_SUBQUESTION = re.compile(r"\s*[(（](?:\d|[ⅠⅡⅢⅣ]|[iI]+)[)）]")
_NUMBER = re.compile(
    rf"{_INDENT}(?:第 ?(\d{{1,3}}) ?题|【?(?:例题?|题目?|习题|练习) ?(\d{{1,3}})(?![\d.]\d)"
    r"|(?i:problem|question|exercise|q) ?(\d{1,3})\b|(\d{1,3}) ?(?:[．、.](?!\d)|、|[.．](?=(?:19|20)\d\d ?年)))"
)
SECTION = re.compile(
    rf"{_INDENT}(?:[一二三四五六七八九十]{{1,3}} ?[、.．]|第 ?[一二三四ⅠⅡIV]{{1,3}} ?(?:卷|部分)"
    r"|(?:Part|Section|PART|SECTION) [A-Z\d]{1,3}\b)"
)
# Each cut ends where the next block begins. Most markers count only at the start of a line.
_CUT = re.compile(
    rf"\n(?={re.sub('[?]P<[a-z]+>', '?:', _MARKER.pattern)})|[^\n](?=【(?:{_ANSWER}|{_SOLUTION})】)"
    rf"|[ \u3000。．）)](?=(?:{_ANSWER}|解析)[:：])",
    re.MULTILINE,
)
_CUT_AT_NUMBERS = re.compile(rf"{_CUT.pattern}|\n(?={_NUMBER.pattern}|{SECTION.pattern}|参考答案)", re.MULTILINE)
_MAY_CUT = re.compile("[\n【答析]")


def number_of(text: str) -> int | None:
    """The number with which a problem begins."""
    match = _NUMBER.match(text)
    return int(match[match.lastindex or 0]) if match else None


def cut(blocks: list[Block], at_numbers: bool) -> list[Block]:
    """The blocks, divided so that each marker, and each problem's number if asked, begins one."""
    divided = []
    edges = _CUT_AT_NUMBERS if at_numbers else _CUT
    for block in blocks:
        text, line, start = block.text, block.line, 0
        for edge in edges.finditer(text) if not block.table and _MAY_CUT.search(text) else ():
            part = text[start : edge.end()]
            if part.strip():
                divided.append(Block(part.strip(), line, block.page, block.role, block.level))
            line += line and count_lines(part)
            start = edge.end()
        divided.append(Block(text[start:], line, block.page, block.role, block.level) if start else block)
    return divided


def assign_roles(blocks: list[Block], manuscript: Manuscript, one_problem: bool) -> None:
    """Give each block the role that the last marker named, and call what leads up to a marker the stem.

    In a longer document a heading or a problem's number ends a role. Within one problem, what follows the options is
    its solution: banks that join their columns leave no other sign of it.
    """
    role: Role = ""
    waiting: list[Block] = []
    numbered = False
    for index, block in enumerate(blocks):
        if block.role in ("option", "answer", "solution"):
            role = block.role
        else:
            opening = (manuscript.source(block.text[:2]) + block.text[2:40])[:40]  # A marker may stand inside dollars.
            if marked := _marked_role(opening, blocks, index):
                # A solution goes through the options one by one, and closes with 答：.
                goes_on = role in ("answer", "solution") and (marked == "option" or opening.startswith("答："))
                role = role if goes_on else marked
            elif not one_problem and (block.level or SECTION.match(opening) or number_of(opening) is not None):
                role, waiting, numbered = "", [], number_of(opening) is not None
            elif role == "option" and not _NEXT_OPTION.match(opening) and opening.strip():
                inferred = one_problem and not block.role and not _SUBQUESTION.match(opening)
                role = "solution" if inferred else "stem" if one_problem else ""
            block.role = role or block.role
        if not role:
            waiting.append(block)
        elif waiting:
            for earlier in waiting if one_problem or numbered else waiting[-1:]:
                earlier.role = "stem"
            waiting = []


def _marked_role(opening: str, blocks: list[Block], index: int) -> Role:
    marker = _MARKER.match(opening)
    if not marker:
        return ""
    if marker["option"]:
        # "A、B 两地相距…" and "A. Einstein" are not options: B must begin a later line, or C must follow.
        text = "\n".join(block.text for block in blocks[index : index + 3])
        second = _SECOND_OPTION.search(text, 3)
        return (
            "option"
            if second and (text[second.start() - 1] in " \t\n\xa0\u3000(（" or _THIRD_OPTION.search(text))
            else ""
        )
    return "answer" if marker["answer"] else "solution" if marker["solution"] else "stem"
