"""Answers found without the library's recursions, and strategies that make models to try them on."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import product
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st
from scipy import stats

import hmmviz as hv
from hmmviz._compiled.kernel import Kernel, Loop

I2, U2 = np.eye(2), np.full((2, 2), 0.5)
W = hv.examples.weather().model.replace(states=None, symbols=None).replace(symbols=[0, 1, 2])


def python(code, folder, **env):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | env
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def log(x):
    with np.errstate(divide="ignore"):
        return np.log(x)


def log_emissions(model, y):
    e, N = model.emission, model.n_states

    def row(value):
        if value is None:
            return np.zeros(N)
        if e.family == "categorical":
            return log(e.probabilities[:, model.symbols.index(value)])
        if e.family == "poisson":
            return stats.poisson.logpmf(value, e.rates)
        terms = (
            -((np.array(value, float) - e.means) ** 2) / (2 * e.variances)
            - np.log(2 * np.pi * e.variances) / 2
        )
        return np.nansum(terms.reshape(N, -1), axis=1)

    known = {}
    return np.array([known[k] if (k := repr(v)) in known else known.setdefault(k, row(v)) for v in y])


def every_path(model, y):
    """All N^T paths as rows, and each one's log P(x, y)."""
    x = np.array(list(product(range(model.n_states), repeat=len(y))))
    score = log(model.start)[x[:, 0]] + log(model.transition)[x[:, :-1], x[:, 1:]].sum(axis=1)
    score += log_emissions(model, y)[np.arange(len(y)), x].sum(axis=1)
    return x, score if model.stop is None else score + log(model.stop)[x[:, -1]]


def in_logs(model, y):
    """The textbook recursions in logs and long doubles: log P(y), log α, log β, Σ ξ and the best score."""
    b, a = log_emissions(model, y).astype(np.longdouble), log(model.transition)
    alpha, beta = np.empty_like(b), np.empty_like(b)
    delta = alpha[0] = log(model.start) + b[0]
    beta[-1] = 0 if model.stop is None else log(model.stop)
    for t in range(1, len(y)):
        alpha[t] = np.logaddexp.reduce(alpha[t - 1][:, None] + a, axis=0) + b[t]
        beta[-1 - t] = np.logaddexp.reduce(a + b[-t] + beta[-t], axis=1)
        delta = (delta[:, None] + a).max(axis=0) + b[t]
    total = np.logaddexp.reduce(alpha[-1] + beta[-1])
    with np.errstate(invalid="ignore"):
        xi = np.exp(alpha[:-1, :, None] + a + (b + beta)[1:, None, :] - total).sum(axis=0)
    return total, alpha, beta, xi, (delta + beta[-1]).max()


@contextmanager
def running(way):
    """Make every loop run "compiled" or "uncompiled", whatever its size."""
    sized = Loop.sized

    def forced(self, steps, width, table=None):
        if way == "compiled":
            return sized(self, np.inf, width, table)
        return Kernel(self, width)

    with patch.object(Loop, "sized", forced):
        yield


def random_hmm(rng, N, family="categorical", K=4):
    emission = {
        "categorical": lambda: rng.dirichlet(np.ones(K), N),
        "poisson": lambda: hv.Poisson(rng.uniform(1, 20, N)),
        "gaussian": lambda: hv.Gaussian(rng.normal(0, 2, N), rng.uniform(0.5, 2, N)),
        "vector": lambda: hv.Gaussian(rng.normal(0, 2, (N, 3)), rng.uniform(0.5, 2, (N, 3))),
    }[family]()
    return hv.HMM(start=rng.dirichlet(np.ones(N)), transition=rng.dirichlet(np.ones(N), N), emission=emission)


PLAIN = [0.0, 1.0, 1.0, 2.0, 3.0, 7.0]
EXTREME = [0.0, 0.0, 1.0, 1.0, 9.0, 1e-3, 1e-30, 1e-120, 1e-250, 1e-310]


@st.composite
def cases(draw, hard=False):
    """A model and a sequence. Plain ones have zeros, ties and gaps; hard ones tiny numbers and long runs."""
    N = draw(st.sampled_from([2, 3] if hard else [1, 2, 2, 3, 3]))

    def rows(count, width):
        row = st.lists(st.sampled_from(EXTREME if hard else PLAIN), min_size=width, max_size=width)
        table = np.array([draw(row.filter(lambda r: max(r) > 1e-9)) for _ in range(count)])
        return table / table.sum(axis=1, keepdims=True)

    def per_state(options):
        return [draw(st.sampled_from(options)) for _ in range(N)]

    family = draw(st.sampled_from(["categorical", "categorical", "poisson", "gaussian", "vector"]))
    if family == "categorical":
        emission, values = rows(N, 3), [0, 1, 2]
    elif family == "poisson":
        emission, values = hv.Poisson(per_state([0, 0.5, 3, 20])), [0, 1, 4, 15] + [900] * hard
    elif family == "gaussian":
        emission = hv.Gaussian(per_state([-1, 0, 2] + [60] * hard), per_state([0.3, 1, 4]))
        values = [-1.0, 0.5, 2.0] + [60.0, -200.0] * hard
    else:
        emission = hv.Gaussian(per_state([(0, 1), (2, 0), (1, 1)]), per_state([(1, 1), (0.5, 2)]))
        values = [(0.0, 1.0), (2.5, None), (1.0, -1.0)] + [(45.0, 0.0)] * hard
    stops = draw(st.booleans())
    exits = rows(N, N + stops)
    model = hv.HMM(
        start=rows(1, N)[0], transition=exits[:, :N], emission=emission, stop=exits[:, N] if stops else None
    )
    run = st.tuples(st.sampled_from([*values, None]), st.sampled_from([1, 1, 2, 40, 400] if hard else [1]))
    return model, [v for v, n in draw(st.lists(run, min_size=1, max_size=4 if hard else 5)) for _ in range(n)]
