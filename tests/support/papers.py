"""Small exam papers for the tests of the library."""

import io
from collections.abc import Iterable

from PIL import Image

QUESTIONS = {
    "box": "质量为 $m=2$ kg 的木箱放在光滑的水平面上，受到 $F=6$ N 的拉力，求木箱的加速度。",
    "ladder": "梯子长 5 m，底端离墙 3 m，问梯子的顶端离地面有多高？",
    "ball": "铅球从 $h=20$ m 的高处由静止落下，不计空气阻力，求它落地所用的时间。",
    "curve": "已知双曲线 $x^2/9-y^2/16=1$ 的两个焦点都在横轴上，求它的焦距。",
    "lamp": "小灯泡的电阻为 10 欧，两端的电压为 5 伏，通过它的电流是多少？",
    "salt": "把 20 克食盐溶解在 80 克水里，所得溶液的溶质质量分数是多少？",
    "dice": "同时掷两枚质地均匀的骰子，求点数之和等于 7 的概率。",
    "train": "一列火车以每小时 72 千米的速度通过一座长 400 米的大桥，需要多少秒？",
}


def paper(questions: Iterable[str], title: str = "期中考试") -> str:
    """Markdown. Each question is a key of QUESTIONS, or its own text."""
    problems = [f"{n}．{QUESTIONS.get(text, text)}\n\n【答案】略" for n, text in enumerate(questions, 1)]
    return "\n\n".join([f"# {title}", *problems] if title else problems) + "\n"


def picture(colour: str) -> bytes:
    content = io.BytesIO()
    Image.new("RGB", (40, 40), colour).save(content, "PNG")
    return content.getvalue()
