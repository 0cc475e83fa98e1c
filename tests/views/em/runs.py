"""Runs of every kind that the views must handle. Each is made once."""

from functools import cache

import numpy as np

import hmmviz as hv

ICE, DIARY = hv.examples.ice_cream()
VAGUE = ICE.replace(transition=[[0.6, 0.4], [0.4, 0.6]], emission=[[0.45, 0.3, 0.25], [0.25, 0.3, 0.45]])
WEATHER = hv.examples.weather().model
RUN_VIEWS = ("progress", "updates", "trellis", "fit", "landscape")
SHORT = {"max_iter": 3, "tol": None, "progress": False}


def random_run(n, k, lengths, max_iter=2, **labels):
    rng = np.random.default_rng(0)
    model = hv.HMM(
        start=rng.dirichlet(np.ones(n)),
        transition=rng.dirichlet(np.ones(n), n),
        emission=rng.dirichlet(np.ones(k), n),
        **labels,
    )
    data = [[model.symbols[code] for code in rng.integers(k, size=length)] for length in lengths]
    return hv.baum_welch(model, *data, **SHORT | {"max_iter": max_iter})


def gaussian(means, variances):
    n = len(means)
    emission = hv.Gaussian(means=means, variances=variances)
    return hv.HMM(start=np.full(n, 1 / n), transition=0.7 * np.eye(n) + 0.3 / n, emission=emission)


def vectors():
    model = gaussian([[0, 0, 1], [3, 1, 0], [1, 4, 2]], 0.6)
    y = np.array(hv.sample(model, 60, seed=1).observations)
    y[3], y[7, 1] = np.nan, np.nan
    return hv.baum_welch(model, y[:40], y[40:], **SHORT, freeze={"means": np.eye(3, dtype=bool)})


def frozen():
    model, y = hv.examples.ice_cream_with_stop()
    masks = {"emission": [[True, False, False], [False] * 3], "transition": [[False, True], [False, False]]}
    return hv.baum_welch(model, y[:20], y[20:], **SHORT, freeze=masks, pseudocount=0.5)


def with_gaps(y):
    return [None if t % 7 == 3 else each for t, each in enumerate(y)]


SMALL = {
    "diary": lambda: hv.baum_welch(VAGUE, DIARY),
    "stop": lambda: hv.baum_welch(*hv.examples.ice_cream_with_stop(), **SHORT),
    "several": lambda: hv.baum_welch(VAGUE, DIARY[:9], [1], with_gaps(DIARY[9:]), **SHORT),
    "frozen": frozen,
    "zeros": lambda: hv.baum_welch(*hv.examples.time_flies(), **SHORT, pseudocount=1),
    "no counts": lambda: hv.baum_welch(
        WEATHER.replace(emission=np.eye(3)[:2]), ["Walk", "Walk", "Shop"], **SHORT
    ),
    "one step": lambda: hv.baum_welch(WEATHER, ["Walk"], **SHORT),
    "viterbi": lambda: hv.viterbi_training(ICE, DIARY[:20], with_gaps(DIARY[20:]), **SHORT),
    "poisson": lambda: hv.baum_welch(
        hv.examples.earthquakes().model, with_gaps(hv.examples.earthquakes().observations), **SHORT
    ),
    "gaussian": lambda: hv.baum_welch(*hv.examples.nile(), **SHORT),
    "hard gaussian": lambda: hv.viterbi_training(*hv.examples.nile(), **SHORT),
    "vectors": vectors,
    "floor": lambda: hv.baum_welch(
        gaussian([0, 4], 1), [4, 4, 4, 4, 0.1, -0.5, 0.7, 1.2], max_iter=5, tol=None
    ),
    "unused": lambda: hv.baum_welch(gaussian([0, 1000], 1), [0.1, -0.5, 0.7, 1.2], **SHORT),
    "uniform": lambda: hv.baum_welch(
        ICE.replace(transition=[[0.5] * 2] * 2, emission=[[1 / 3] * 3] * 2), DIARY
    ),
}
LONG_NAMES = [f"{letter} state with a name of just forty letters" for letter in "ABC"]
AWKWARD = {
    "no iterations": lambda: hv.baum_welch(VAGUE, DIARY, max_iter=0),
    "many iterations": lambda: hv.baum_welch(VAGUE, DIARY, **SHORT | {"max_iter": 1000}),
    "one state": lambda: random_run(1, 4, [12]),
    "many states": lambda: random_run(64, 5, [40]),
    "many symbols": lambda: random_run(6, 5000, [300]),
    "many sequences": lambda: random_run(3, 4, [5, 2] * 1000),
    "long": lambda: random_run(2, 4, [48_502], symbols="ACGT"),
    "long labels": lambda: random_run(
        3, 3, [9], states=LONG_NAMES, symbols=[name[::-1] for name in LONG_NAMES]
    ),
    "odd labels": lambda: random_run(
        4, 3, [12], states=["名詞", "动词", "$$", "<b>"], symbols=["a_b", "変な字", "&"]
    ),
    "offset": lambda: hv.baum_welch(
        gaussian([1e9, 1e9 + 2], 1), 1e9 + np.array(DIARY) + np.sin(range(33)), **SHORT
    ),
}


@cache
def run(name):
    return (SMALL | AWKWARD)[name]()


@cache
def restarts():
    return hv.restarts(2, DIARY, n=12, states=["A", "B"], progress=False)
