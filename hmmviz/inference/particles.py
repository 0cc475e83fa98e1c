"""The particle filter: a belief held as n sampled states. Gordon, Salmond and Smith (1993)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from hmmviz.arrays import Array, cumulative, read_only
from hmmviz.inference.forward import Forward
from hmmviz.inference.result import Result, read
from hmmviz.inference.sampling import generator
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.checks import check_size, whole_number

MOST_PARTICLES = 10_000_000  # over all the steps
NOWHERE = -1


def particle_steps(
    model: HMM,
    log_emissions: Array,  # T×N: log b_j(y_t)
    n: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Array, Array, Array]]:
    """For each time: n states after the move, their weights, and the n states that are drawn from them."""
    # The last row of the table is π, in which all particles begin.
    rows = np.vstack([model.exits, np.pad(model.start, (0, int(model.stop is not None)))])
    targets = np.r_[: model.n_states, NOWHERE][: rows.shape[1]]
    move, particles = _Rows(rows, targets), np.full(n, model.n_states)
    # A particle that is nowhere reads the added last column, and so emits nothing.
    for log_b in np.column_stack([log_emissions, np.full(len(log_emissions), -np.inf)]):
        # Move: each particle draws its next state from its row of A. One that draws "stop" is nowhere.
        moved = move.draw(particles, rng)
        # Weigh: w ∝ b_x(y_t). Dividing by the largest weight first prevents underflow.
        logs = log_b[moved]
        if (largest := logs.max()) == -np.inf:
            yield moved, np.zeros(n), np.full(n, NOWHERE)
            return
        weights = np.exp(logs - largest)
        weights /= weights.sum()
        # Resample: draw n of the particles, with replacement, in proportion to their weights.
        particles = moved[_draw(weights, rng)]
        yield moved, weights, particles


def _draw(weights: Array, rng: np.random.Generator) -> Array:
    """As many random indices as there are weights. The search is quicker for points that come in order."""
    points, drawn = rng.random(len(weights)), np.empty(len(weights), np.intp)
    order = points.argsort()
    drawn[order] = cumulative(weights).searchsorted(points[order], side="right")
    return drawn


class _Rows:
    """Draws from many rows of a table at once. Row i's running totals are laid out between i and i + 1."""

    def __init__(self, rows: Array, columns: Array) -> None:
        starts = np.arange(len(rows))
        self.totals, self.ends = (cumulative(rows) + starts[:, None]).ravel(), np.nextafter(starts + 1.0, 0)
        self.columns = np.tile(columns, len(rows))

    def draw(self, rows: Array, rng: np.random.Generator) -> Array:
        points = np.minimum(rows + rng.random(len(rows)), self.ends[rows])
        return self.columns[self.totals.searchsorted(points, side="right")]


@dataclass(frozen=True, eq=False, repr=False)
class Particles(Result):
    """A run of the particle filter. Its T×n tables hold the indices of states, or −1 for no particle."""

    seed: int
    moved: Array
    """The particles after the move: a sample from P(x_t | y_1..t-1)."""
    weights: Array
    """Their weights, which sum to 1 at each time until all particles have died."""
    particles: Array
    """The particles after resampling."""

    @property
    def n(self) -> int:
        """The number of particles."""
        return self.moved.shape[1]

    @cached_property
    def died_at(self) -> int | None:
        """The step, from 0, at which every weight is 0, or None. The filter stops there."""
        dead = np.flatnonzero(self.particles[:, 0] == NOWHERE)
        return int(dead[0]) if len(dead) else None

    def tally(self, states: Array, weights: Array | None = None) -> Array:
        """How many of some particles are in each state, or how much of their weight."""
        return np.bincount(states + 1, weights, self.model.n_states + 1)[1:]

    @cached_property
    def filtered(self) -> Array:
        """The estimate of P(x_t = i | y_1..t): the weight in each state. It is all 0 from `died_at` on."""
        T, width = self.length, self.model.n_states + 1
        cells = self.moved + np.arange(1, T * width, width)[:, None]
        sums = np.bincount(cells.ravel(), self.weights.ravel(), T * width)
        return read_only(sums.reshape(T, width)[:, 1:].clip(0, 1))

    @cached_property
    def exact(self) -> Forward:
        """The exact filter."""
        return Forward(self.model, self.data)

    @cached_property
    def errors(self) -> Array:
        """The share of the exact belief that the estimate lacks: their total variation distance, or 1."""
        return read_only(np.maximum(self.exact.filtered - self.filtered, 0).sum(axis=1).clip(0, 1))

    def __repr__(self) -> str:
        key = "particles.printed" if self.died_at is None else "particles.printed_dead"
        return self._summary(say(key, n=f"{self.n:,}", t=(self.died_at or 0) + 1))


def particle_filter(
    model: HMM, y: Iterable[object], n: int = 100, seed: int | np.random.Generator | None = None
) -> Particles:
    """Estimate P(x_t | y_1..t) with `n` particles. A longer sequence extends the run of a shorter one."""
    given, n = Result(model, read(model, y)), whole_number(n, "n")
    check_size(given.length * n, "The run", "Use fewer particles or fewer steps.", MOST_PARTICLES)
    seed = int(seed) if isinstance(seed, Integral) else int(generator(seed).integers(2**31))
    shape = given.length, n
    moved, weights, particles = np.full(shape, NOWHERE), np.zeros(shape), np.full(shape, NOWHERE)
    for t, step in enumerate(particle_steps(model.normalised(), given.log_emissions, n, generator(seed))):
        moved[t], weights[t], particles[t] = step
    return Particles(model, given.data, seed, *map(read_only, (moved, weights, particles)))
