"""What a Chinese character is, for every package."""

import re

# For use inside a character class: extension A, the unified block, the compatibility forms, and the later extensions,
# which hold the names of the heaviest elements.
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HAN_CHARACTER = re.compile(f"[{HAN}]")


def has_han(text: str) -> bool:
    return HAN_CHARACTER.search(text) is not None
