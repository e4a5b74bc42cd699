"""Where does each numbered problem of an exam paper begin, and which answers at the end belong to it?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from loaders.text.manuscript import Block, Manuscript
from loaders.text.roles import SECTION, number_of

_ANSWER_KEY = re.compile(
    r".{0,40}(?:参考答案|答案[与及和](?:试题)?解析|评分标准).{0,12}|(?i:answers?(?: key)?|solutions|答案)"
)
_INSTRUCTIONS = re.compile(r"\W*(?:注意事项|考生须知|答题须知|(?i:instructions))")
_NEXT_SHORT_ANSWER = re.compile(r"[ \u3000]+(?=\d{1,3}\s*[.．、]\s*[A-H]+(?:\s|$))")
_CHOICES_IN_A_ROW = re.compile(r"(\d{1,3}) ?[-–—~～] ?(\d{1,3}) ?[.．、:：]?\s*((?:[A-H]\s*)+)")
_SKIPPED_NUMBERS = 3
"""A paper may leave out a few problems; a greater jump is a number in the text."""


@dataclass(eq=False)
class Exercise:
    number: int
    label: str
    """The number, with a suffix where the paper counts from 1 again."""
    heading: str
    blocks: list[Block] = field(default_factory=list)


def split_paper(blocks: list[Block], manuscript: Manuscript) -> tuple[list[Block], list[Exercise]]:
    """What belongs to no problem, such as the title and instructions, and the problems."""
    rest: list[Block] = []
    exercises: list[Exercise] = []
    times: dict[int, int] = {}
    target, heading, fresh, in_instructions = rest, "", True, False
    for index, block in enumerate(blocks):
        words = manuscript.source(block.text[:200]).strip()
        number = number_of(words)
        last = exercises[-1].number if exercises else 0
        if (
            len(exercises) > 1
            and _ANSWER_KEY.fullmatch(words)
            and _begins_key(blocks[index + 1 : index + 6], exercises, manuscript)
        ):
            _attach_answers(blocks[index:], exercises, rest, manuscript)
            break
        if number is not None and in_instructions and number == 1 and not fresh:
            in_instructions = False
        if number is not None and in_instructions:
            fresh = False
        elif number is not None and (
            0 < number - last <= _SKIPPED_NUMBERS or (fresh and (number == 1 or number > last))
        ):
            times[number] = times.get(number, 0) + 1
            label = f"{number}-{times[number]}" if times[number] > 1 else str(number)
            exercises.append(Exercise(number, label, heading))
            target, fresh = exercises[-1].blocks, False
        elif SECTION.match(words) or (block.level and not _is_marker(words)):
            target, heading, fresh, in_instructions = rest, manuscript.plain(block.text)[:80], True, False
        if not exercises and _INSTRUCTIONS.match(words):
            in_instructions = fresh = True
        target.append(block)
    return rest, exercises


def _is_marker(heading: str) -> bool:
    return re.match(r"\W*(?:解|答|分析|详解|(?i:solution|answer))(?!答题)", heading) is not None


def _begins_key(following: list[Block], exercises: list[Exercise], manuscript: Manuscript) -> bool:
    """ "参考答案" may also head one problem's answer. A key goes back to an earlier number, or is a table."""
    texts = [manuscript.source(block.text[:40]) for block in following]
    number = next((number for number in map(number_of, texts) if number is not None), None)
    if any(text.startswith("题号") or _CHOICES_IN_A_ROW.match(text) for text in texts[:2]):
        return True
    return number <= exercises[-1].number if number is not None else any(text.startswith("题号") for text in texts)


def _attach_answers(key: list[Block], exercises: list[Exercise], rest: list[Block], manuscript: Manuscript) -> None:
    """The key follows the paper's order. Whatever it holds is kept off the problems' stems."""
    target, position = rest, 0
    for whole in _attach_tables(key, exercises):
        for text in _NEXT_SHORT_ANSWER.split(whole.text):
            words = manuscript.source(text[:200])
            number = number_of(words)
            ahead = range(position, min(len(exercises), position + (40 if target is rest else _SKIPPED_NUMBERS)))
            found = next((index for index in ahead if exercises[index].number == number), None)
            if found is not None:
                target, position = exercises[found].blocks, found + 1
            elif SECTION.match(words):
                target = rest
            is_short = found is not None and len(words) < 20 and "解" not in words
            target.append(Block(text, whole.line, whole.page, "answer" if is_short else "solution"))


def _attach_tables(key: list[Block], exercises: list[Exercise]) -> Iterator[Block]:
    """Attach the answers that stand in a table or as `1-5 ABDCA`, and yield the rest of the key."""
    rows = [(block, line) for block in key for line in block.text.split("\n") if line.strip()]
    unanswered = list(exercises)
    others: dict[int, list[str]] = {id(block): [] for block in key}
    index = 0
    while index < len(rows):
        block, line = rows[index]
        answers, used = _tabled(line, rows[index + 1][1] if index + 1 < len(rows) else "")
        owners = [next((item for item in unanswered if item.number == number), None) for number in answers]
        if answers and all(owners):
            for owner, answer in zip(filter(None, owners), answers.values(), strict=True):
                owner.blocks.append(Block(answer, block.line, block.page, "answer"))
                unanswered.remove(owner)
            index += used
        else:
            others[id(block)].append(line)
            index += 1
    yield from (replace(block, text="\n".join(lines)) for block in key if (lines := others[id(block)]))


def _tabled(line: str, following: str) -> tuple[dict[int, str], int]:
    """The answers by number that begin on this line, and how many lines they take."""
    numbers, cells = ([cell.strip() for cell in row.split(" | ")] for row in (line, following))
    if numbers[0] == "题号" and cells[0] in ("答案", "选项") and len(numbers) == len(cells):
        filled = [(number, cell) for number, cell in zip(numbers[1:], cells[1:], strict=True) if cell]
        if all(number.isdecimal() and len(number) < 4 for number, _ in filled):
            return {int(number): cell for number, cell in filled}, 2
    answers: dict[int, str] = {}
    for first, last, choices in [] if _CHOICES_IN_A_ROW.sub("", line).strip() else _CHOICES_IN_A_ROW.findall(line):
        span = range(int(first), int(last) + 1)
        letters = choices.split() if len(choices.split()) == len(span) else list("".join(choices.split()))
        if len(letters) != len(span):
            return {}, 1
        answers |= zip(span, letters, strict=True)
    return answers, 1
