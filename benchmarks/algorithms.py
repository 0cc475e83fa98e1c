"""Time hmmviz beside hmmlearn and dynamax, check that they agree, and print the tables of docs/speed.md.

python benchmarks/algorithms.py              everything, in 10 to 15 minutes
python benchmarks/algorithms.py gaussian     only the rows whose name holds this text
python benchmarks/algorithms.py scale        or "sparse", "textbook" or "start": the tables that have no peer
"""

import argparse
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import defaultdict
from functools import partial
from importlib.metadata import version

import numpy as np

import hmmviz as hv
from hmmviz.learning import Parameter, Slice

JOBS = ["likelihood", "Viterbi", "posteriors", "EM iteration"]
OF_ONE_SEQUENCE = ["filtering", "backward", "posterior path", "sampling"]
SHAPES = [(2, 10_000), (2, 1_000_000), (4, 1_000_000), (7, 50_000), (16, 100_000), (64, 20_000)]
CASES = [  # What is observed, states, steps, sequences, and symbols or dimensions.
    *[(kind, N, T, 1, 8) for kind in ("integers", "poisson", "gaussian") for N, T in SHAPES],
    ("large counts", 4, 50_000, 1, 0),
    ("gaussian far apart", 16, 50_000, 1, 0),
    ("gaussian left to right", 32, 30_000, 1, 0),
    ("gaussian vectors", 8, 50_000, 1, 13),
    ("gaussian vectors", 5, 20_000, 1, 39),
    ("gaussian correlated", 3, 100_000, 1, 2),
    ("gaussian correlated", 8, 50_000, 1, 13),
    ("gaussian mixtures", 4, 100_000, 1, 1),
    ("gaussian mixtures", 8, 20_000, 1, 13),
    ("string", 2, 50_000, 1, 4),
    ("names", 2, 50_000, 1, 8),
    ("names", 16, 100_000, 1, 8),
    ("integers", 17, 20, 2_000, 5_000),
    ("names", 17, 20, 2_000, 5_000),
    ("gaussian", 5, 50, 400, 0),
    ("gaussian left to right, in logs", 32, 30_000, 1, 0),
    ("gaussian in two groups, in logs", 64, 5_000, 1, 0),
    ("gaussian in two groups, in logs", 4, 100_000, 1, 0),
]


def problem(kind, N, T, S=1, K=8):
    """A random model, and S sequences of T steps drawn from it."""
    rng = np.random.default_rng([N, T])
    if kind == "poisson":
        emission = hv.Poisson(rng.uniform(1, 30, N))
    elif kind == "large counts":
        emission = hv.Poisson(np.geomspace(1e3, 3e5, N))
    elif "correlated" in kind:
        roots = rng.normal(size=(N, K, 2 * K))
        emission = hv.Gaussian(rng.normal(0, 1, (N, K)), covariances=roots @ roots.swapaxes(1, 2) / K)
    elif "mixtures" in kind:  # Three components in each state.
        means, variances = rng.normal(0, 2, (N, 3, K)), rng.uniform(0.5, 2, (N, 3, K))
        emission = hv.GaussianMixture(rng.dirichlet([5, 5, 5], N), means, variances)
    elif kind.startswith("gaussian"):
        shape, spread = (N, K) if "vectors" in kind else N, 25 if "far apart" in kind else 2
        emission = hv.Gaussian(rng.normal(0, spread, shape), rng.uniform(0.5, 2, shape))
    else:
        symbols = {"string": "ACGT", "names": [f"word{k}" for k in range(K)]}.get(kind)
        emission = hv.Categorical(rng.dirichlet(np.ones(K), N), symbols)
    transition = (np.eye(N) + rng.dirichlet(np.ones(N), N)) / 2
    model = hv.HMM(start=rng.dirichlet(np.ones(N)), transition=transition, emission=emission)
    if "left to right" in kind:
        moves = np.eye(N) + np.eye(N, k=1) * N / T
        model = model.replace(start=np.eye(N)[0], transition=moves / moves.sum(axis=1, keepdims=True))
    drawn = hv.sample(model, S * T, seed=0).observations
    if "two groups" in kind:  # No arrow joins the groups. One explains the first third, and one the rest.
        groups = np.arange(N) % 2
        moves, means = transition * (groups == groups[:, None]), emission.means + 6 * groups
        moves /= moves.sum(axis=1, keepdims=True)
        model = model.replace(transition=moves, emission=emission.replace(means=means))
        parts = (hv.sample(model.replace(start=np.eye(N)[k]), T, seed=k).observations for k in (0, 1))
        drawn = np.where(np.arange(T) < T / 3, *parts)
    elif "in logs" in kind:  # The data runs the wrong way, so the best path falls far behind at first.
        drawn = drawn[::-1]
    # Names are split from a text, as a user's are, so that each is an object of its own.
    holder = {"string": "".join, "names": lambda y: " ".join(y).split()}.get(kind, np.array)
    return model, [holder(drawn[s * T : (s + 1) * T]) for s in range(S)]


def best_times(calls, seconds=0.8):
    """Each call's shortest time. They take turns, so that a busy moment hurts them alike."""
    best, began, rounds = [math.inf] * len(calls), time.perf_counter(), 0
    while rounds < 3 or time.perf_counter() - began < seconds:
        rounds += 1
        for k, call in enumerate(calls):
            before = time.perf_counter()
            call()
            best[k] = min(best[k], time.perf_counter() - before)
    return best


def agree(job, model, ys, ours, theirs):
    """Paths may differ where they tie, so they are compared by their probability."""
    if job in ("posterior path", "sampling"):  # They are random, and the tests check their laws.
        return np.size(ours) == np.size(theirs)
    if job == "EM iteration":  # A state that is never visited keeps its row here, and loses it in hmmlearn.
        theirs = np.where(theirs.sum(axis=1, keepdims=True) == 0, ours, theirs)
    if job == "backward":  # dynamax gives only the ratios between states.
        ours = np.exp(ours - ours.max(axis=1, keepdims=True))
        theirs = theirs / theirs.max(axis=1, keepdims=True)
    if job == "Viterbi":
        ours, theirs = (
            sum(
                hv.score_path(model, y, x).log_probability
                for y, x in zip(ys, path.reshape(len(ys), -1), strict=True)
            )
            for path in (ours, theirs)
        )
    return np.allclose(np.ravel(ours), np.ravel(theirs), rtol=1e-9, atol=1e-6)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def ms(seconds):
    return f"{seconds * 1e3:.{0 if seconds >= 0.01 else 1 if seconds >= 0.001 else 2}f}"


def fold(ratio):
    """Rounded down, so that a miss never reads as 2.0×."""
    return f"{math.floor(ratio * 10) / 10}×"


def name_of(kind, N, T, S, K):
    size = (
        f", {K} dimensions"
        if kind.endswith(("vectors", "correlated", "mixtures"))
        else f", {K:,} symbols" * (K > 8)
    )
    return f"{kind}, {N} × {T:,}" + f", {S:,} sequences" * (S > 1) + size


def against_peers(cases):
    from peers import dynamax_jobs, hmmlearn_jobs, hmmviz_jobs

    header("data, states × steps", *JOBS, *OF_ONE_SEQUENCE)
    ratios, disagreements = defaultdict(dict), []
    for case in cases:
        (model, ys), name, cells = problem(*case), name_of(*case), []
        ours, in_logs = hmmviz_jobs(model), "in logs" in name
        peers = {"h": hmmlearn_jobs(model, "log" if in_logs else "scaling"), "d": dynamax_jobs(model)}
        for job in JOBS + OF_ONE_SEQUENCE * (len(ys) == 1):
            ours[job](ys)  # hmmviz may wait for a second long call before it compiles.
            answer, calls = (
                ours[job](ys),
                {p: partial(jobs[job], ys) for p, jobs in peers.items() if job in jobs},
            )
            for peer in [peer for peer, call in calls.items() if not agree(job, model, ys, answer, call())]:
                del calls[peer]
                if not (
                    in_logs and peer == "d"
                ):  # dynamax only rescales, so it loses a state that falls behind.
                    disagreements.append(f"{peer} on {job} for {name}")
            if not calls or (in_logs and job == "posterior path"):
                cells.append("no peer")
                continue
            own, *theirs = best_times([partial(ours[job], ys), *calls.values()], 0.5)
            ratio = ratios[job][name] = min(theirs) / own
            verdict = f"**{fold(ratio)}**" + " (misses 2×)" * (ratio < 2)
            cells.append(f"{verdict} {ms(own)} / {ms(min(theirs))} {list(calls)[np.argmin(theirs)]}")
        row(name, *cells)
    header("call", "cells", "geometric mean", "lowest", "where", "under 2×")
    groups = {job: [job] for job in ratios} | {
        "all but sampling": [job for job in ratios if job != "sampling"]
    }
    for title, jobs in groups.items():
        found = sorted((ratio, name) for job in jobs for name, ratio in ratios[job].items())
        mean, misses = statistics.geometric_mean(r for r, _ in found), sum(r < 2 for r, _ in found)
        row(title, str(len(found)), fold(mean), fold(found[0][0]), found[0][1], str(misses))
    if disagreements:
        raise SystemExit("Answers differ: " + "; ".join(disagreements))


def sparse():
    import numba

    @numba.njit
    def plain_loop(start, sources, targets, weights, b, y):
        alpha, following, score = start.copy(), np.empty_like(start), 0.0
        for t in range(len(y)):
            alpha *= b[y[t]]
            total = alpha.sum()
            score += math.log(total)
            following[:] = 0
            for k in range(len(weights)):
                following[targets[k]] += alpha[sources[k]] * weights[k]
            for j in range(len(alpha)):
                alpha[j] = following[j] / total
        return score

    rng, side = np.random.default_rng(0), np.eye(30, k=1) + np.eye(30, k=-1)

    def scattered(N):
        return rng.random((N, N)).argsort(axis=1) < 4

    shapes = {
        "4 random arrows each, 256 × 20,000": (scattered(256), 20_000),
        "4 random arrows each, 1,000 × 5,000": (scattered(1000), 5_000),
        "left to right, 48 × 50,000": (np.eye(48) + np.eye(48, k=1), 50_000),
        "left to right, 500 × 10,000": (np.eye(500) + np.eye(500, k=1), 10_000),
        "a ring that can reset, 400 × 10,000": (np.roll(np.eye(400), 1, 1) + (np.arange(400) == 0), 10_000),
        "a grid, 900 × 5,000": (np.kron(side, np.eye(30)) + np.kron(np.eye(30), side), 5_000),
        "trigrams of 17 tags, 289 × 20,000": (
            np.kron(np.ones((17, 1)), np.kron(np.eye(17), [1] * 17)),
            20_000,
        ),
    }
    header("sparse model, states × steps", "likelihood, ms", "a plain numba loop over the arrows", "ratio")
    for name, (present, T) in shapes.items():
        N, moves = len(present), present * rng.uniform(0.5, 1, present.shape)
        moves, b = moves / moves.sum(axis=1, keepdims=True), rng.dirichlet(np.ones(8), N)
        model = hv.HMM(start=np.full(N, 1 / N), transition=moves, emission=b)
        y, arrows = np.array(hv.sample(model, T, seed=0).observations), np.array(moves.nonzero(), np.uint32)
        calls = [
            partial(hv.log_likelihood, model, y),
            partial(plain_loop, model.start, *arrows, moves[moves > 0], b.T.copy(), y),
        ]
        assert math.isclose(*(call() for call in calls))
        ours, plain = best_times(calls)
        row(name, ms(ours), ms(plain), fold(plain / ours))


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scale():
    header("4 states: ns, and peak bytes, a step", *JOBS)
    for kind in ("integers", "gaussian"):
        for T in (10**6, 10**7):
            model, (y,) = problem(kind, 4, T)
            functions = (hv.log_likelihood, hv.viterbi, hv.posterior, partial(hv.baum_welch, max_iter=1))
            calls = [partial(function, model, y) for function in functions]
            times = zip(best_times(calls), calls, strict=True)
            row(
                f"{kind}, {T:,} steps",
                *(f"{s / T * 1e9:.1f} ns, {peak_bytes(call) / T:.1f} B" for s, call in times),
            )


def textbook():
    from hmmviz._compiled import kernel

    model, diary = hv.examples.ice_cream()
    plane = Slice(model, Parameter("emission", (0, 0)), Parameter("emission", (1, 0)), diary)
    small = {
        "forward and backward trellises": lambda: (
            hv.forward(model, diary).alpha,
            hv.backward(model, diary).beta,
        ),
        "Viterbi trellis": lambda: hv.viterbi(model, diary).delta,
        "γ and ξ": lambda: hv.posterior(model, diary).xi,
        "30 updates of Baum-Welch": lambda: hv.baum_welch(model, diary, max_iter=30, tol=None),
    }
    large = {"50 restarts": lambda: hv.restarts(2, diary, n=50), "100×100 landscape": plane.grid}
    header("the 33-day ice-cream diary", "ms")
    patience, kernel.PATIENCE = kernel.PATIENCE, math.inf
    for name, call in small.items():
        row(f"{name}, uncompiled", ms(*best_times([call], 0.2)))
    kernel.PATIENCE = patience
    for name, call in large.items():
        best_times([call], 3)  # The first few calls do not compile, and the next wait for the compiler.
        row(f"{name}, compiled", ms(*best_times([call])))


SETUP = """
import hmmviz as hv, numpy as np
model, y = hv.examples.casino()
def ring(N):
    return hv.HMM(start=[1 / N] * N, transition=np.roll(np.eye(N), 1, 1), emission=[[0.4, 0.6]] * N)
def ladder(N):
    moves = 0.99 * np.eye(N) + 0.01 * np.eye(N, k=1)
    moves[-1, -1] = 1
    return hv.HMM(start=np.eye(N)[0], transition=moves, emission=hv.Gaussian(range(N), 1))
def troubled(N, T):  # Mixtures of vectors on a ring with short cuts. One of two sequences has outliers.
    moves = sum(np.roll(np.eye(N), k, 1) for k in (0, 1, 7, 20)) / 4
    means = np.random.default_rng(0).normal(size=(N, 2, 3))
    emission = hv.GaussianMixture([[0.5] * 2] * N, means, 1)
    model = hv.HMM(start=[1 / N] * N, transition=moves, emission=emission)
    y = np.random.default_rng(1).normal(size=(T, 3))
    return model, y, np.vstack([y[3:], 900 * y[:3], y[:9]])
"""


def start():
    header("a new Python, from launch to exit", "empty cache, s", "cached, s")
    for name, call in {
        "Baum-Welch on the ice-cream diary": "hv.baum_welch(*hv.examples.ice_cream())",
        "likelihood, 300,000 rolls": "hv.log_likelihood(model, y * 1000)",
        "likelihood, a ring of 1,000 states × 5,000": "hv.log_likelihood(ring(1000), [0, 1] * 2500)",
        "likelihood, a ring of 4,000 states × 5,000": "hv.log_likelihood(ring(4000), [0, 1] * 2500)",
        "2 updates, a ring of 1,000 states × 5,000": "hv.baum_welch(ring(1000), [0, 1] * 2500, max_iter=2)",
        "2 updates in logs, 60 Gaussians left to right × 100,000": (
            "hv.baum_welch(ladder(60), np.linspace(60, 0, 100_000), max_iter=2)"
        ),
        "2 updates, 60 sparse mixtures × 100,000, with outliers": (
            "hv.baum_welch(*troubled(60, 50_000), max_iter=2)"
        ),
        "10 updates, 300,000 rolls": "hv.baum_welch(model, y * 1000, max_iter=10, tol=None)",
    }.items():
        command, seconds = [sys.executable, "-c", SETUP + call], []
        with tempfile.TemporaryDirectory() as cache:
            for _ in range(2):
                began = time.perf_counter()
                subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
                seconds.append(f"{time.perf_counter() - began:.1f}")
        row(name, *seconds)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("only", nargs="?", default="")
    only = parser.parse_args().only
    cases = [case for case in CASES if only in name_of(*case)]
    tables = [table for table in (start, textbook, scale, sparse) if only in ("", table.__name__)]
    if not cases and not tables:
        parser.error(f"no row's name holds {only!r}")
    packages = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "numba", "hmmlearn", "dynamax", "jax")
    )
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {packages}")
    for table in tables:  # First, since `textbook` needs nothing to be compiled yet.
        table()
    if cases:
        against_peers(cases)


if __name__ == "__main__":
    main()
