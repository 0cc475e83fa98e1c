"""k-means, with the greedy form of the k-means++ seeding of Arthur and Vassilvitskii (2007)."""

import math
from functools import reduce

import numpy as np

from hmmviz.arrays import Array

ROUNDS = 10  # The clusters only start EM, so they need not have converged.
SAMPLE = 2_000  # The centres are found from this many points at most.
ONE_CORE = 1 << 18  # BLAS shares a larger product between threads, which then spin and hold up a search.


def k_means(points: Array, k: int, rng: np.random.Generator) -> Array:
    """The cluster, from 0 to k - 1, of each row of `points`. A cluster may be empty."""
    points = everything = points - np.einsum("md->d", points) / len(points)
    if len(points) > SAMPLE:
        points = points[rng.choice(len(points), SAMPLE, replace=False)]
    # A little noise settles ties, which rounding would otherwise settle differently on each machine.
    spread = math.sqrt(np.einsum("md,md->", points, points) / points.size)
    noise, (M, D) = rng.normal(0, 1e-6 * spread, points.shape), points.shape
    # |c - x|² = -2 c·x + |c|² + |x|², so each table of distances is a single product.
    terms = np.ones((D + 2, M))
    columns = np.add(points.T, noise.T, out=terms[:D])
    np.einsum("dm,dm->m", columns, columns, out=terms[-1])
    size = max(256, ONE_CORE // (max(k, 8) * len(terms)))
    slabs = [slice(m, m + size) for m in range(0, M, size)]

    def distances(factors: Array) -> Array:
        """The squared distance from each centre (rows) to each point (columns), to within rounding."""
        return factors @ terms if size >= M else np.hstack([factors @ terms[:, slab] for slab in slabs])

    # A row of `factors` is -2c, |c|² and 1 for a centre c. Each point has a row, since any may be chosen.
    factors = np.ones((D + 2, M))
    factors[:D], factors[D] = -2 * columns, terms[-1]
    factors, chosen = factors.T, [int(rng.integers(M))]
    nearest = distances(factors[chosen[0], None])[0]
    for draws in rng.random((k - 1, 3 + int(2 * math.log(k)))):
        # A point is a likely candidate if it is far from every centre. The best of a few candidates is kept.
        totals = np.add.accumulate(np.maximum(nearest, 0.0))
        candidates = totals.searchsorted(draws * totals[-1])
        outcomes = np.minimum(distances(factors[candidates]), nearest)
        best = np.add.reduce(outcomes, axis=1).argmin()
        chosen.append(candidates[best])
        nearest = outcomes[best]

    factors, before, summands = factors[chosen], b"", [(slab, terms[:-1, slab].T) for slab in slabs]
    doubled = factors[:, :D]
    for _ in range(ROUNDS):
        apart = distances(factors)
        members = apart == np.minimum.reduce(apart)
        if before == (before := members.tobytes()):
            break
        sums = reduce(np.add, [members[:, slab].astype(float) @ part for slab, part in summands])
        np.divide(sums[:, :D], -0.5 * (counts := sums[:, D:]), out=doubled, where=counts > 0)
        factors[:, D] = np.vecdot(doubled, doubled) / 4
    if len(everything) > M:
        return (factors[:, D] + everything @ doubled.T).argmin(axis=1)
    return apart.argmin(axis=0)


def known_mean(values: Array) -> Array:
    """The mean of each column's entries that are not NaN, or 0 if it has none."""
    total = np.add.reduce(values) if values.size == len(values) else np.einsum("td->d", values)
    if not math.isnan(np.add.reduce(total, axis=None)):
        return total / len(values)
    known = values == values
    return np.where(known, values, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)


def known_moments(values: Array) -> tuple[Array, Array]:
    """`known_mean`, and the variance about it. That of a constant column is exactly 0."""
    with np.errstate(over="ignore", invalid="ignore"):
        offsets = values - (centre := known_mean(values))
        variance = known_mean(offsets**2)
        # The offsets of a constant column are all the same: the rounding in its mean.
        return centre, np.where(variance < 2 * known_mean(offsets) ** 2, 0.0, variance)


def window_means(values: Array, windows: Array) -> Array:
    """The mean of each window of numbers, with each dimension in units of its usual change in one step.

    A dimension that tells lasting states apart changes little beside its range, and so counts for more.
    """
    columns = values.reshape(len(values), -1)
    steps = windows.ravel()
    here = columns.take(steps, axis=0)
    changes = np.abs(here - columns.take(steps - 1, axis=0))
    centre, unit = known_mean(here), known_mean(changes)
    scores = (here - centre) / np.where(unit > 0, unit, np.inf)
    scores = scores if np.isfinite(scores).all() else np.nan_to_num(scores)
    length = windows.shape[1]
    return scores if length == 1 else np.einsum("wtd->wd", scores.reshape(*windows.shape, -1)) / length
