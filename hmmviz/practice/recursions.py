"""Forward, backward, Viterbi, γ and ξ as a learner works them: in plain floats, with any known mistake.

Each function takes `slips`, the names of the mistakes to make. A mistake hands the library's own step the
wrong factors, or changes what is done with its result.
"""

import numpy as np

from hmmviz.arrays import Array
from hmmviz.inference.backward import backward_step
from hmmviz.inference.forward import forward_step
from hmmviz.inference.viterbi import viterbi_step
from hmmviz.practice.mistakes import BY_OWN_SUM, FROM_ONES, RIGHT, Slips
from hmmviz.practice.problems import Problem


def shares(values: Array, axis: int | tuple[int, ...] | None = -1) -> Array:
    """Divide by the sum along an axis."""
    return values / values.sum(axis=axis, keepdims=True)


def _emitted(problem: Problem, t: int, slips: Slips) -> Array:
    """The emission factors that are used at a time after the first."""
    if "no_emission" in slips:
        return np.ones_like(problem.start)
    when = t - ("earlier_emission" in slips) + ("later_emission" in slips)
    return problem.emitted[0 if "first_emission" in slips else when % len(problem)]


def _factors(problem: Problem, t: int, earlier: Array, slips: Slips) -> tuple[Array, Array, Array]:
    """The earlier column, the transitions and the emissions that go into the step to time t."""
    moves = problem.transition.T if "transposed" in slips else problem.transition
    if "no_transition" in slips:
        moves = np.ones_like(moves)
    if "stay_only" in slips:
        moves = np.diag(np.diag(moves))
    if "no_earlier" in slips:
        earlier = np.sign(earlier)
    emitted = _emitted(problem, t, slips)
    if "source_emission" in slips:
        return earlier * emitted, moves, np.ones_like(emitted)
    return earlier, moves, emitted


def column(problem: Problem, t: int, earlier: Array, slips: Slips, best: bool = False) -> Array:
    """A column of α, or with `best` of δ, from the column before it."""
    if t == 0:
        cells = np.ones_like(problem.start) if "no_start" in slips else problem.start
        if "moved_start" in slips:
            cells = cells @ problem.transition
        if "no_first_emission" not in slips:
            cells = cells * problem.emitted[0]
    elif "overwritten" in slips:
        cells = earlier.copy()
        for i in range(len(cells)):
            cells[i] = column(problem, t, cells, slips - {"overwritten"}, best)[i]
    else:
        sources, moves, emitted = _factors(problem, t, earlier, slips)
        maximise = "max_for_sum" in slips or (best and "sum_for_max" not in slips)
        step = viterbi_step if maximise else forward_step
        if slips & {"last_source", "best_cell"}:
            kept = [-1 if "last_source" in slips else int(earlier.argmax())]
            cells = step(sources[kept], moves[kept], emitted)
        elif "min_for_max" in slips:
            cells = -viterbi_step(-sources, moves, emitted)
        else:
            running = "running_total" in slips and not maximise
            cells = step(sources, moves.cumsum(axis=1) if running else moves, emitted)
    return shares(cells) if "normalised" in slips else cells


def forward(problem: Problem, slips: Slips = RIGHT, best: bool = False) -> Array:
    """The table α, or with `best` δ."""
    table = np.zeros_like(problem.emitted)
    for t in range(max(1, len(table) - ("stops_early" in slips))):
        table[t] = column(problem, t, table[0 if "stale_column" in slips else t - 1], slips, best)
    return np.log(table) if "logs" in slips else table


def total(problem: Problem, alpha: Array, slips: Slips) -> float:
    """The likelihood, from α."""
    terms = alpha if "total_whole_table" in slips else alpha[-1] * problem.ending
    return terms.max() if "total_largest" in slips else terms.sum()


def back_total(problem: Problem, beta: Array, slips: Slips) -> float:
    """The likelihood, from β."""
    terms = beta[0]
    if not slips & {"no_start", "total_beta_only"}:
        terms = terms * problem.start
    if not slips & {"total_no_emission", "total_beta_only"}:
        terms = terms * problem.emitted[0]
    return terms.max() if "total_largest" in slips else terms.sum()


def back_column(problem: Problem, t: int, later: Array, slips: Slips) -> Array:
    """A column of β, from the column after it."""
    if t == len(problem) - 1:
        wrong = {
            "last_emission": problem.emitted[t],
            "last_uniform": shares(np.ones_like(later)),
            "last_zero": np.zeros_like(later),
            "last_start": problem.start,
        }
        return next((cells for name, cells in wrong.items() if name in slips), problem.ending)
    moves, ones = (
        problem.transition.T if "back_transposed" in slips else problem.transition,
        np.ones_like(later),
    )
    later = ones if "no_later" in slips else later
    emitted = (
        ones if "back_no_emission" in slips else problem.emitted[t + ("back_earlier_emission" not in slips)]
    )
    if "back_own_emission" in slips:
        moves, emitted = moves * emitted[:, None], ones
    if "back_last_source" in slips:
        cells = backward_step(later[-1:], moves[:, -1:], emitted[-1:])
    elif "back_max" in slips:
        cells = viterbi_step(emitted * later, moves.T, ones)
    else:
        cells = backward_step(later, moves, emitted)
    return shares(cells) if "back_normalised" in slips else cells


def backward(problem: Problem, slips: Slips = RIGHT) -> Array:
    """The table β."""
    table, last = np.full_like(problem.emitted, FROM_ONES in slips), len(problem) - 1
    times = range("back_stops_early" in slips, last)
    for t in [last, *(times if "back_direction" in slips else reversed(times))]:
        table[t] = back_column(problem, t, table[min(t + 1, last)], slips)
    if "back_reversed" in slips:
        table = table[::-1]
    return np.log(table) if "back_logs" in slips else table


def pointers(problem: Problem, t: int, earlier: Array, slips: Slips) -> Array:
    """The back-pointers of a column, from the δ before it."""
    if slips & {"pointer_column", "best_cell"}:
        return np.full(len(earlier), earlier.argmax())
    sources, moves, _ = _factors(problem, t, earlier, slips)
    ways = problem.transition if "pointer_transition" in slips else sources[:, None] * moves
    axis = int("pointer_forward" in slips)
    return ways.argmin(axis=axis) if "min_for_max" in slips else ways.argmax(axis=axis)


def viterbi(problem: Problem, slips: Slips = RIGHT) -> Array:
    """The indices of the best path."""
    delta = forward(problem, slips, best=True)
    if "column_maxima" in slips:
        path = delta.argmax(axis=1)
    elif "smoothed" in slips:
        path = (forward(problem) * backward(problem)).argmax(axis=1)
    elif "emission_only" in slips:
        path = problem.emitted.argmax(axis=1)
    elif "greedy" in slips:
        path = delta.argmax(axis=1)
        for t in range(1, len(path)):
            path[t] = (problem.transition[path[t - 1]] * problem.emitted[t]).argmax()
    else:
        path = np.full(len(delta), 0 if "fixed_end" in slips else delta[-1].argmax())
        for t in reversed(range(len(path) - 1)):
            read = t + ("pointer_shift" not in slips)
            earlier = delta[0 if "stale_column" in slips else read - 1]
            path[t] = pointers(problem, read, earlier, slips)[path[t + 1]] if read else 0
    if "first_state_unset" in slips and len(path) > 1:
        path[0] = 0
    return (path[::-1] if "path_reversed" in slips else path) + ("from_one" in slips)


def gamma(problem: Problem, alpha: Array, beta: Array, slips: Slips = RIGHT) -> Array:
    """The table γ."""
    alone = {"filtered": alpha, "beta_only": beta}
    for name in slips & alone.keys():
        return shares(alone[name])
    both = alpha + beta if "gamma_added" in slips else alpha * beta
    if "gamma_emission" in slips:
        both = both * problem.emitted
    divisors = {
        "gamma_undivided": 1,
        "gamma_column_total": alpha.sum(axis=1, keepdims=True),
        "gamma_over_time": both.sum(axis=0),
        "gamma_whole_table": both.sum(),
    }
    for name in sorted(slips & divisors.keys()):
        return both / divisors[name]
    return _over_total(both, alpha, problem, slips)


def xi(problem: Problem, alpha: Array, beta: Array, slips: Slips = RIGHT) -> Array:
    """The table ξ."""
    if "xi_independent" in slips:
        states = shares(alpha * beta)
        return states[:-1, :, None] * states[1:, None, :]

    def factor(table: Array, name: str) -> Array:
        """The emission or β of the target state at t + 1, unless it is forgotten or misplaced."""
        if f"xi_no_{name}" in slips:
            return np.ones(1)
        rows = table[:-1] if f"xi_earlier_{name}" in slips else table[1:]
        return rows[:, :, None] if f"xi_source_{name}" in slips else rows[:, None, :]

    moves = problem.transition.T if "xi_transposed" in slips else problem.transition
    if "xi_no_transition" in slips:
        moves = np.ones_like(moves)
    sources = alpha[1:] if "xi_later_alpha" in slips else alpha[:-1]
    arrows = sources[:, :, None] * moves * factor(problem.emitted, "emission") * factor(beta, "beta")
    if "xi_swapped" in slips:
        arrows = arrows.swapaxes(1, 2)
    if slips & {"xi_by_row", "xi_whole_table"}:
        return shares(arrows, 2 if "xi_by_row" in slips else None)
    return arrows if "xi_undivided" in slips else _over_total(arrows, alpha, problem, slips)


def _over_total(values: Array, alpha: Array, problem: Problem, slips: Slips) -> Array:
    if BY_OWN_SUM in slips:
        return shares(values, tuple(range(1, values.ndim)))
    return values / (alpha[-1] @ problem.ending)


def posterior(problem: Problem, slips: Slips = RIGHT) -> tuple[Array, Array]:
    """γ and ξ."""
    alpha, beta = forward(problem, slips), backward(problem, slips)
    return gamma(problem, alpha, beta, slips), xi(problem, alpha, beta, slips)
