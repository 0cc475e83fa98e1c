"""Two states that differ in their share of G and C and in nothing else, and the Baum-Welch that fits them."""

from collections.abc import Iterator

import numpy as np

from hmmviz.learning.baum_welch import BaumWelch, Counts
from hmmviz.model import HMM

BASES = "ACGT"
RICH = ("GC-rich", "AT-rich")
"""The states' names where one has more G and C than A and T, and the other fewer."""
RELATIVE = ("higher-GC", "lower-GC")
"""Their names otherwise."""
SHORTEST = 20
"""The least mean length of a state, in bases. Faster changes are codons or repeats, and not regions."""


def gc_model(rich: float = 0.55, poor: float = 0.45, length: float = 100) -> HMM:
    """Two states with these shares of G and C, each lasting `length` bases on average."""
    if not length >= 1:
        raise ValueError(f"A region lasts at least 1 base, not {length}.")
    return _model(np.array([rich, poor]), np.full(2, 1 / length))


def gc_shares(model: HMM) -> np.ndarray:
    """For each state, the probability that it emits G or C."""
    return model.emission.as_table()[:, 1:3].sum(axis=1)


def tied(model: HMM) -> HMM:
    """The model of `gc_model`'s form that has the shares and lengths of this one."""
    return _model(gc_shares(model), _switching(model))


def _switching(model: HMM) -> np.ndarray:
    return model.transition[[0, 1], [1, 0]]


def _model(gc: np.ndarray, switch: np.ndarray) -> HMM:
    return HMM(
        states=RICH,
        symbols=list(BASES),
        start=[0.5, 0.5],
        transition=[[1 - switch[0], switch[0]], [switch[1], 1 - switch[1]]],
        emission=np.column_stack([1 - gc, gc, gc, 1 - gc]) / 2,
    )


class TiedBaumWelch(BaumWelch):
    """Baum-Welch among the models of `gc_model`'s form. A free model might tell A from T instead.

    G is tied to C and A to T, so each pair shares its expected counts. The start stays even, since what
    one sequence teaches about it would force a region onto the first few bases. A state's mean length
    stays between `SHORTEST` and the length of all the DNA.
    """

    def m_step(self, model: HMM, counts: Counts) -> HMM:
        free = super().m_step(model, counts)
        # A start that lies outside the bounds may stay there, or the likelihood could fall.
        slowest = np.minimum(_switching(model), 1 / max(len(self.data.values), SHORTEST))
        fastest = np.maximum(_switching(model), 1 / SHORTEST)
        return _model(gc_shares(free).clip(0, 1), _switching(free).clip(slowest, fastest))


def xlogy(x: np.ndarray | float, y: np.ndarray | float) -> np.ndarray:
    """x log y, which is 0 wherever x is."""
    with np.errstate(divide="ignore"):
        return x * np.log(np.where(x == 0, 1, y))


def one_state_log_likelihood(n_gc: int, n_known: int) -> float:
    """The log-likelihood of `n_known` bases, `n_gc` of them G or C, under the best single state."""
    return float(xlogy(n_gc, n_gc / n_known / 2) + xlogy(n_known - n_gc, (1 - n_gc / n_known) / 2))


def starting_models(is_gc: np.ndarray) -> Iterator[HMM]:
    """Starting guesses, from whether each known base is G or C.

    The first is vague, and finds regions that are common. One island in a long sequence hardly moves it,
    so the second starts from the window, of any width, that differs most from the rest.
    """
    n, total = len(is_gc), int(is_gc.sum())
    gc = (total + 2) / (n + 4)
    yield gc_model(gc + 0.2 * gc * (1 - gc), gc - 0.2 * gc * (1 - gc))

    so_far, windows = np.r_[0, np.cumsum(is_gc, dtype=np.int32)], []
    for width in (SHORTEST * 2**power for power in range(((n - 1) // SHORTEST).bit_length())):
        edges = so_far[:: width // 4]
        counts = edges[4:] - edges[:-4]
        for inside in (int(counts.min()), int(counts.max())):
            outside = one_state_log_likelihood(total - inside, n - width)
            windows.append((one_state_log_likelihood(inside, width) + outside, inside, width))
    if windows:
        _, inside, width = max(windows)
        lengths = np.array([width, n - width])
        yield _model((np.array([inside, total - inside]) + 1) / (lengths + 2), 1 / lengths.clip(SHORTEST))


def likelier_state(model: HMM, n_gc: np.ndarray, n_known: np.ndarray) -> np.ndarray:
    """For each stretch, the state that is likelier to emit all its known bases in a row."""
    gc, stay = gc_shares(model)[:, None], np.diag(model.transition)[:, None]
    return (xlogy(n_gc, gc) + xlogy(n_known - n_gc, 1 - gc) + xlogy(n_known - 1, stay)).argmax(axis=0)
