import random

import ir_measures
import pytest
from ir_measures import AP, Bpref, R, nDCG

from sparql.evaluation import rank_measures

NAMES = {AP: "map", nDCG @ 10: "ndcg@10", R @ 1000: "recall@1000", Bpref: "bpref"}


@pytest.mark.parametrize("seed", range(30))
def test_the_measures_agree_with_trec_eval(seed):
    chance = random.Random(seed)
    documents = [f"d{number}" for number in range(chance.choice([8, 60, 1500]))]
    choices = chance.choice([[1], [0, 1], [-1, 0, 0, 0, 1, 2, 4]])
    grades = {document: chance.choice(choices) for document in chance.sample(documents, len(documents) // 2)} | {
        "d0": 1
    }
    ranked = chance.sample(documents, chance.randint(1, len(documents)))
    run = {"t": {document: -float(rank) for rank, document in enumerate(ranked)}}
    expected = {NAMES[key]: score for key, score in ir_measures.calc_aggregate(NAMES, {"t": grades}, run).items()}
    assert rank_measures(ranked, grades) == pytest.approx(expected)
