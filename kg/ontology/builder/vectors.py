"""Vector A: a term's length-normalised frequency in an entry and in the top paragraphs found for its name.

The paper takes the top pages of a web search; here a store does that job. As there, the terms come from the entry.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from kg.ontology.builder.outline import Entry
from kg.text.words import Segmenter, as_term

MAX_TERMS = 16
# A word in more entries than this share tells none of them apart.
COMMON = 0.15

Vector = dict[str, float]


def vectors_of(
    entries: Sequence[Entry], known: Iterable[str], top_paragraphs: Callable[[Sequence[str]], list[str]]
) -> list[Vector]:
    """`known` are the terms of the ontology that these entries will join. `top_paragraphs` finds prose for names."""
    segmenter = Segmenter({*known, *(as_term(name) for entry in entries for name in entry.names)})
    texts = [Counter(segmenter.cut("|".join(sentence.text for sentence in entry.sentences))) for entry in entries]
    holders = Counter(term for text in texts for term in text)
    limit = max(COMMON * len(entries), 5)
    vectors = []
    for entry, own in zip(entries, texts, strict=True):
        names = Counter(filter(None, map(as_term, entry.names)))
        found = top_paragraphs(entry.names)
        counts = names + own + Counter(segmenter.cut("|".join(found)))
        telling = {
            term: counts[term] * math.log(1 + len(entries) / holders[term])
            for term in own
            if len(term) > 1 and not term[0].isdigit() and holders[term] <= limit
        }
        chosen = sorted(telling, key=lambda term: (-telling[term], term))[:MAX_TERMS]
        vectors.append({term: counts[term] / counts.total() for term in (*names, *chosen)})
    return vectors
