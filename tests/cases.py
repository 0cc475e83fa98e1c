"""Models of every shape, and every subject that can be made of one."""

import numpy as np

import hmmviz as hv

WEATHER = hv.examples.weather().model
DIARY = ["Walk", "Shop", "Clean", "Walk"]
AWKWARD = ["$$", "<b>", "a_b", "名詞", "动词", "a label that is forty letters long, yes!"]


def random_model(n, k, seed=0, stop=False, **labels):
    rng = np.random.default_rng(seed)
    exits = rng.dirichlet(np.ones(n + stop), n)
    return hv.HMM(
        start=rng.dirichlet(np.ones(n)),
        transition=exits[:, :n],
        stop=exits[:, n] if stop else None,
        emission=rng.dirichlet(np.ones(k), n),
        **labels,
    )


def with_data(model, length):
    return model, [
        model.symbols[k] for k in np.random.default_rng(1).integers(len(model.symbols), size=length)
    ]


def two_dimensions():
    emission = hv.Gaussian(means=[[0, 1], [2, 3]], variances=[[1, 1], [0.5, 2]])
    return hv.HMM(start=[0.5, 0.5], transition=[[0.9, 0.1], [0.2, 0.8]], emission=emission)


CASES = {
    "weather": lambda: (WEATHER, DIARY),
    "gaps": lambda: (WEATHER, [None, "Shop", None, "Walk"]),
    "time flies": hv.examples.time_flies,
    "stop": hv.examples.ice_cream_with_stop,
    "casino": hv.examples.casino,
    "poisson": hv.examples.earthquakes,
    "gaussian": hv.examples.nile,
    "two dimensions": lambda: (two_dimensions(), [[0, 1], [np.nan, np.nan], [2.5, 3], [None, 1]]),
    "one state": lambda: with_data(random_model(1, 1), 2),
    "awkward": lambda: with_data(random_model(6, 6, states=AWKWARD, symbols=AWKWARD), 7),
    "9 states": lambda: with_data(random_model(9, 3), 12),
    "20 states": lambda: with_data(random_model(20, 30), 400),
    "64 states": lambda: with_data(random_model(64, 500), 30),
}


def subjects(model, y):
    """Each subject with the options of each of its views."""
    yield from ((model, {"view": view}) for view in ("diagram", "chain", "network"))
    yield hv.sample(model, len(y), seed=1), {}
    yield hv.paths(model, y, k=12), {}
    yield hv.paths(model, y, k=1)[0], {}
    for algorithm, scale in ((hv.forward, "scaled"), (hv.backward, "log"), (hv.viterbi, "raw")):
        yield algorithm(model, y), {"scale": scale}
    yield hv.backward(model, y), {"opened": True}
    yield from ((hv.posterior(model, y), {"view": view}) for view in ("gamma", "xi", "decoders"))
