"""jieba, with its dictionary loaded one first character at a time.

Loading all 500,000 entries takes half a second, which is most of a small import or a search from the command line.
jieba only looks up stretches of the text that it cuts, so entries that begin with other characters cannot matter.
"""

import marshal
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable

from kg.cache import cache_name, cached

# Where there is a pkg_resources, jieba spends 0.1 s importing it, only to find its own folder.
_is_hidden = sys.modules.setdefault("pkg_resources", None) is None  # type: ignore[arg-type]
# Its patterns have invalid escapes, which Python 3.12 and later warn of unless the installer compiled them.
with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import jieba

if _is_hidden:
    del sys.modules["pkg_resources"]


class Dictionary:
    def __init__(self) -> None:
        self._tokenizer = jieba.Tokenizer()
        content = cached(cache_name("jieba", f"{jieba.__version__}.{marshal.version}"), self._by_first_character)
        self._tokenizer.total, self._parts = marshal.loads(content)
        self._tokenizer.initialized = True
        self._loaded: set[str] = set()

    def _by_first_character(self) -> bytes:
        frequencies, total = self._tokenizer.gen_pfdict(self._tokenizer.get_dict_file())
        parts: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for word, frequency in frequencies.items():
            parts[word[0]][word] = frequency
        return marshal.dumps((total, {first: marshal.dumps(part) for first, part in parts.items()}))

    def load(self, characters: Iterable[str] | None = None) -> None:
        """By default, the whole dictionary."""
        for first in set(self._parts if characters is None else characters) - self._loaded:
            if first in self._parts:
                self._tokenizer.FREQ.update(marshal.loads(self._parts[first]))
            self._loaded.add(first)

    def cut(self, text: str) -> list[str]:
        if not self._loaded.issuperset(text):
            self.load(text)
        # Guessing unknown words (HMM) is slow, and cuts a query differently from the same words in a sentence.
        return list(self._tokenizer.cut(text, HMM=False))
