"""Blanks on a trellis: forward, backward, Viterbi, and the product along one path."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.arrays import Array
from hmmviz.explain.arithmetic import Arithmetic
from hmmviz.explain.formula import Formula, Script, joined, label, row, sub, under, var, wrapped
from hmmviz.explain.products import Product
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Voice, moment
from hmmviz.practice import recursions
from hmmviz.practice.blanks.base import Reading, SequenceExercise, Spot, factors
from hmmviz.practice.mistakes import Slips
from hmmviz.views.paths.words import explain_product
from hmmviz.views.trellis.recursion import Trellis
from hmmviz.views.trellis.words import explain_trellis


class TrellisExercise(SequenceExercise):
    """Each cell in the order of filling, then the total."""

    @cached_property
    def trellis(self) -> Trellis:
        """The table to fill."""
        return Trellis(self.result)

    @property
    def logs(self) -> Array:
        return self.trellis.logs

    def cell(self, t: int, i: int) -> Spot:
        """The entry in a cell."""
        return Spot(self.topic, t, i)

    def list_spots(self) -> Iterator[Spot]:
        times = range(self.result.length)[:: -1 if self.trellis.backward else 1]
        yield from (self.cell(t, i) for t in times for i in range(self.model.n_states))
        yield Spot("back_total" if self.trellis.backward else "total", times[-1])

    def step_of(self, spot: Spot) -> int:
        """The step at which the ordinary player explains an entry."""
        if spot.kind == "path":
            return self.logs.size + self.result.length - 1 - spot.t
        return self.logs.size if spot.kind.endswith("total") else self.trellis.step_of(spot.t, spot.i)

    def name(self, spot: Spot) -> Any:
        return (
            "total" if spot.kind.endswith("total") else "path" if spot.kind == "path" else super().name(spot)
        )

    def right(self, spot: Spot) -> float:
        total = spot.kind.endswith("total")
        return float(np.exp(self.trellis.log_total if total else self.logs[spot.t, spot.i]))

    def is_plain(self, spot: Spot) -> bool:
        return super().is_plain(spot) and not spot.kind.endswith("total")

    def opens(self, spot: Spot) -> bool:
        return self.step_of(spot) < self.model.n_states

    def terms(self, spot: Spot, reading: Reading) -> Array:
        problem, cells, (kind, t, i, _) = self.problem(reading), np.exp(self.logs), spot
        if kind == "total":
            return factors(cells[t], problem.ending)
        if kind == "back_total":
            return factors(problem.start, problem.emitted[t], cells[t])
        if kind == "backward":
            if self.opens(spot):
                return factors(problem.ending[i])
            return factors(problem.transition[i], problem.emitted[t + 1], cells[t + 1])
        way_in = (cells[t - 1], problem.transition[:, i]) if t else (problem.start[i],)
        return factors(*way_in, problem.emitted[t, i])

    def worked(self, spot: Spot, say: Voice) -> Step:
        return explain_trellis(self.trellis, self.step_of(spot), say)


class ForwardExercise(TrellisExercise):
    """α, then the likelihood."""

    topic = "forward"

    def work(self, spot: Spot, slips: Slips, reading: Reading) -> float:
        problem, alpha = self.problem(reading), reading(self.result.alpha)
        if spot.kind == "total":
            return recursions.total(problem, alpha, slips)
        return recursions.column(problem, spot.t, alpha[spot.t - 1], slips)[spot.i]

    def given(self, spot: Spot, say: Voice) -> list[Formula]:
        return [] if spot.kind == "total" else self.emissions(spot.t, say)


class BackwardExercise(TrellisExercise):
    """β, then the likelihood."""

    topic = "backward"

    def work(self, spot: Spot, slips: Slips, reading: Reading) -> float:
        problem, beta = self.problem(reading), reading(self.result.beta)
        if spot.kind == "back_total":
            return recursions.back_total(problem, beta, slips)
        return recursions.back_column(problem, spot.t, beta[(spot.t + 1) % len(beta)], slips)[spot.i]

    def given(self, spot: Spot, say: Voice) -> list[Formula]:
        return [] if self.opens(spot) else self.emissions(spot.t + (spot.kind == "backward"), say)


class ViterbiExercise(TrellisExercise):
    """Each back-pointer before its δ, whose working would give it away; then the path, from its end."""

    topic = "viterbi"

    def cell(self, t: int, i: int) -> Spot:
        return Spot("delta", t, i)

    def list_spots(self) -> Iterator[Spot]:
        for t, i in np.ndindex(self.logs.shape):
            if t and self.logs[t, i] > -np.inf:
                yield Spot("pointer", t, i)
            yield self.cell(t, i)
        yield from (Spot("path", t) for t in reversed(range(self.result.length)))

    def opens(self, spot: Spot) -> bool:
        return super().opens(spot) or spot == Spot("path", self.result.length - 1)

    def right(self, spot: Spot) -> float:
        return self.accepted(spot)[0] if spot.is_state else super().right(spot)

    def accepted(self, spot: Spot) -> tuple[int, ...]:
        if spot.kind == "pointer":
            return self.result.tied(spot.t, spot.i)
        return self.trellis.focus(self.step_of(spot)).winners

    def work(self, spot: Spot, slips: Slips, reading: Reading) -> float:
        problem, delta = self.problem(reading), reading(self.result.delta)
        if spot.kind == "path":
            return delta[spot.t].argmax() if slips else self.right(spot)
        if spot.kind == "pointer":
            return recursions.pointers(problem, spot.t, delta[spot.t - 1], slips)[spot.i]
        return recursions.column(problem, spot.t, delta[spot.t - 1], slips, best=True)[spot.i]

    def given(self, spot: Spot, say: Voice) -> list[Formula]:
        return [] if spot.is_state else self.emissions(spot.t, say)

    def worked(self, spot: Spot, say: Voice) -> Step:
        said = super().worked(spot, say)
        if spot.kind == "delta" or (spot.kind == "path" and not self.opens(spot)):
            return said
        focus, j, states = self.trellis.focus(self.step_of(spot)), var("j"), self.model.states
        state, winner = label(states[spot.i]), states[focus.winners[0]]
        left: Formula = Script(say.hidden(moment(spot.t)), above=label("*"))
        symbols = [row(say.cell("δ", moment(focus.source_t or 0), j), role="earlier")]
        if spot.kind == "pointer":
            left, sentence = say.cell("ψ", moment(spot.t), state), say("practice.pointed", source=winner)
            symbols.append(say.transition(j, state))
        else:
            sentence = said.sentence
            symbols += [say.stop(j)] * (self.model.stop is not None)
        write = Arithmetic()
        ways = joined(
            ", ", [row(label(f"{states[k]}: "), write.product(way)) for k, way in focus.terms.items()]
        )
        numbers = under(left, "=", "argmax", "(", ways, ")", "=", row(label(winner), role="result"))
        lines = row(left, "=", sub("argmax", j), " ", write.named_product(symbols)), *wrapped(numbers)
        return Step(sentence, lines, frozenset(entry for entry in said.lit if entry.table != "emission"))


class PathExercise(SequenceExercise):
    """The product along one path, as it stands after each time."""

    topic = "path"

    @cached_property
    def product(self) -> Product:
        """The factors of the path."""
        return Product(self.result, self.result.indices)

    @property
    def logs(self) -> Array:
        return self.product.running

    def list_spots(self) -> Iterator[Spot]:
        return (Spot("product", t, i) for t, i in enumerate(self.result.indices.tolist()))

    def name(self, spot: Spot) -> Any:
        return spot.t + 1

    def right(self, spot: Spot) -> float:
        return float(np.exp(self.logs[spot.t]))

    def is_plain(self, spot: Spot) -> bool:
        return spot.t > 0 and self.logs[spot.t - 1] == -np.inf

    def opens(self, spot: Spot) -> bool:
        return spot.t == 0

    def work(self, spot: Spot, slips: Slips, reading: Reading) -> float:
        problem, t = self.problem(reading), spot.t
        earlier = np.eye(self.model.n_states)[self.result.indices[t - 1]] * reading(np.exp(self.logs[t - 1]))
        cells = recursions.column(problem, t, earlier, slips)
        return (cells * problem.ending if t == len(problem) - 1 else cells)[spot.i]

    def terms(self, spot: Spot, reading: Reading) -> Array:
        problem, (_, t, i, _) = self.problem(reading), spot
        source = self.result.indices[t - 1]
        way_in = (np.exp(self.logs[t - 1]), problem.transition[source, i]) if t else (problem.start[i],)
        return factors(*way_in, problem.emitted[t, i], problem.ending[i] if t == len(problem) - 1 else 1)

    def given(self, spot: Spot, say: Voice) -> list[Formula]:
        return self.emissions(spot.t, say)

    def worked(self, spot: Spot, say: Voice) -> Step:
        return explain_product(self.product, spot.t, say)
