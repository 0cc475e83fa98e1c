"""The search for a disagreement, against every path of every sequence in exact fractions."""

from fractions import Fraction
from itertools import combinations, product
from math import prod

import numpy as np
import pytest

import hmmviz as hv
from hmmviz.explain.wording import LANGUAGES, Wording
from hmmviz.views.decoders.view import DecodersView, disagreement_found

WEATHER = hv.examples.weather().model
LONGEST = 4


def coarse_model(seed):
    """Quarters make many ties and zeros. Every third model can stop."""
    rng, stops = np.random.default_rng(seed), seed % 3 == 0
    n = 2 + seed % 2
    start, moves, emits = (rng.multinomial(4, [1 / k] * k, n) / 4 for k in (n, n + stops, 2))
    stop = {"stop": moves[:, n]} if stops and moves[:, n].any() else {}
    return hv.HMM(start=start[0], transition=moves[:, :n], emission=emits, **stop)


def enumerated(model, y):
    """Each decoder's path and the names of those that tie, or None if the sequence is impossible."""
    tables = model.start, model.transition, model.emission.probabilities, model.ending
    start, a, b, end = (np.vectorize(lambda p: Fraction(str(p)), otypes=[object])(each) for each in tables)
    states = range(model.n_states)

    def scores(length):
        return {
            x: start[x[0]] * prod(a[x[:-1], x[1:]] if length > 1 else []) * prod(b[x, y[:length]])
            for x in product(states, repeat=length)
        }

    def best_states(weights, t):
        shares = [sum(p for x, p in weights.items() if x[t] == i) for i in states]
        return [i for i in states if shares[i] == max(shares)]

    joint = {x: p * end[x[-1]] for x, p in scores(len(y)).items()}
    if not (top := max(joint.values())):
        return None
    best = [x for x, p in joint.items() if p == top]
    paths, tied = {"viterbi": min(best, key=lambda x: x[::-1])}, ["viterbi"] * (len(best) > 1)
    for name in ("posterior", "filtered"):
        each = [best_states(joint if name == "posterior" else scores(t + 1), t) for t in range(len(y))]
        paths[name] = tuple(map(min, each))
        tied += [name] * (max(map(len, each)) > 1)
    return paths, tuple(tied)


@pytest.mark.parametrize("all_three", [False, True])
def test_the_search_agrees_with_enumeration_and_with_the_picture(all_three):
    models = [hv.examples.ALL[name]().model for name in ("weather", "ice_cream", "boxes_and_balls")]
    compared, kinds = ["viterbi", "posterior", "filtered"][: 2 + all_three], set()
    for model in [*models, *map(coarse_model, range(1, 25))]:
        found, hits = hv.disagreement(model, LONGEST, all_three=all_three), {}
        for length in range(1, LONGEST + 1):
            for y in product(range(len(model.symbols)), repeat=length):
                answer = enumerated(model, y)
                if answer and all(answer[0][p] != answer[0][q] for p, q in combinations(compared, 2)):
                    hits[y] = answer
            if hits:
                break
        assert bool(found) == bool(hits) and found.searched == length
        kinds.add((bool(found), bool(found.tied)))
        if found:
            paths, tied = hits[tuple(map(model.symbols.index, found.observations))]
            assert found.tied == tied
            assert not {*tied} & {*compared} or all({*other} & {*compared} for _, other in hits.values())
            drawn = DecodersView(hv.posterior(model, found.observations)).answers
            for name, row in zip(paths, ("viterbi", "smoothed", "filtered"), strict=True):
                assert getattr(found, name) == model.names(np.array(paths[name])) == model.names(drawn[row])
    assert len(kinds) == 3


@pytest.mark.parametrize(
    ("transition", "diary"),
    [([[0.7, 0.3], [0.8, 0.2]], ["Walk", "Walk", "Walk"]), ([[0, 1], [0.4, 0.6]], ["Shop", "Clean"])],
)
def test_a_disagreement_that_rests_on_a_tie_is_found_and_said_to(transition, diary):
    found = hv.disagreement(WEATHER.replace(transition=transition))
    assert found.observations == diary and "tie" in repr(found)
    assert "Several paths tie" in disagreement_found(found, Wording())


def test_without_a_tie_none_is_mentioned():
    assert " tie" not in disagreement_found(hv.disagreement(WEATHER), Wording())


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_fruitless_search_says_how_far_it_went(language):
    none = hv.disagreement(WEATHER.replace(transition=np.full((2, 2), 0.5)), max_length=100)
    assert not none and 5 < none.searched < 100
    assert str(none.searched) in disagreement_found(none, Wording(language))
    wide = hv.HMM(start=[0.5, 0.5], transition=np.eye(2), emission=np.full((2, 1000), 0.001))
    assert disagreement_found(hv.disagreement(wide), Wording(language)) == Wording(language)(
        "disagreement.none_one"
    )
