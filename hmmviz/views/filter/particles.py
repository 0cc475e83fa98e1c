"""A particle filter beside the exact belief: move, weigh, resample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from hmmviz.arrays import Array, log
from hmmviz.drawing import fonts, shapes
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import span
from hmmviz.drawing.labels import write_label
from hmmviz.drawing.panel import panel, titled
from hmmviz.drawing.strips import envelope
from hmmviz.drawing.theme import state_colour
from hmmviz.drawing.view import Control, Value, View
from hmmviz.explain.arithmetic import largest, log_sum
from hmmviz.explain.formula import Row, label, num, row
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import fixed, from_log, number
from hmmviz.explain.step import Observation, Step, emission_entries, written
from hmmviz.explain.wording import InputError, Wording
from hmmviz.inference import Particles, particle_filter
from hmmviz.model import HMM
from hmmviz.views.filter.words import Cycle, entry

PHASES = "move", "weigh", "resample"
_LIMITS = {"n": (1, 100_000), "seed": (0, 2**31)}
_MOST_DOTS, _MOST_TRAILS, _MOST_ROWS = 300, 60, 7
# Multiples of these two numbers, less their whole parts, spread evenly over a square.
_SPREAD = np.array([0.7548776662, 0.5698402910])


def steps_of(run: Particles) -> int:
    """Three steps for each time. A run that dies ends with the weighing that killed it."""
    return 3 * run.length if run.died_at is None else 3 * run.died_at + 2


def settings_of(run: Particles, say: Wording) -> list[Control]:
    """The fields for the number of particles and the seed."""
    return [Control("field", name, say(f"particles.{name}"), str(getattr(run, name))) for name in _LIMITS]


def setting(name: str, text: Value) -> int:
    """What was typed into one of those fields."""
    (least, most), digits = _LIMITS[name], str(text).strip().replace(",", "")
    if not (digits.isdecimal() and len(digits) < 12 and least <= int(digits) <= most):
        raise InputError("particles.range", least=least, most=f"{most:,}")
    return int(digits)


@dataclass(frozen=True)
class Swarm:
    """The particles at one step of a run, in words and as dots."""

    run: Particles
    step: int
    say: Wording

    @property
    def t(self) -> int:
        """The time."""
        return self.step // 3

    @property
    def phase(self) -> str:
        """One of `PHASES`."""
        return PHASES[self.step % 3]

    @property
    def states(self) -> Array:
        """Where each particle is."""
        return (self.run.particles if self.phase == "resample" else self.run.moved)[self.t]

    @property
    def weights(self) -> Array:
        """The weight of each particle."""
        return self.run.weights[self.t] if self.phase == "weigh" else np.full(self.run.n, 1 / self.run.n)

    @cached_property
    def shares(self) -> Array:
        """The weight in each state."""
        return self.run.tally(self.states, self.weights).clip(0, 1)

    @cached_property
    def cycle(self) -> Cycle:
        """The exact filter at this time."""
        return Cycle(self.run.exact, self.t, self.say)

    @property
    def exact(self) -> Array:
        """The logarithms of what `shares` estimates."""
        return self.cycle.predicted if self.phase == "move" else self.cycle.belief

    @property
    def counter(self) -> str:
        """The words beside the slider."""
        return self.say(f"particles.counter.{self.phase}", at=self.say.at(self.t))

    @property
    def titles(self) -> tuple[tuple[str, str], str]:
        """The title of the particles with its aside, and that of the exact belief."""
        say, n = self.say, self.run.n
        aside = say("particles.drawn", n=_MOST_DOTS, count=f"{n:,}") * (n > _MOST_DOTS)
        exact = "prediction" if self.phase == "move" else "belief"
        return (say(f"particles.after.{self.phase}"), aside), say(f"particles.exact.{exact}")

    def explain(self) -> Step:
        """The step, worked for the state that holds the most weight."""
        run, say, t, model = self.run, self.say, self.t, self.run.model
        seen, counts = self.cycle.seen, run.tally(self.states)
        fields = {"n": f"{run.n:,}", "t": say.time(t), "seen": short(written(seen, model), 40)}
        if self.phase == "weigh" and run.died_at == t:
            why = "unlucky" if self.cycle.normaliser > -np.inf else "impossible"
            return Step(say("particles.dead", **fields), note=say(f"particles.{why}"))
        j = int(self.shares.argmax())
        count, lit = num(f"{counts[j]:,}"), frozenset(emission_entries(model, j, seen))
        if self.phase == "weigh":
            total, emitted = log_sum(log(counts) + self.cycle.emitted), from_log(self.cycle.emitted[j])
            line = self._line(j, row(count, "×", num(emitted, "emission"), "/", num(from_log(total))))
            note = say("particles.share", state=model.states[j], error=number(run.errors[t], 2))
            return Step(
                say("particles.gap" if seen is None else "particles.weigh", **fields), line, lit, note
            )
        line = self._line(j, row(count, "/", num(f"{run.n:,}")))
        if self.phase == "resample":
            note = say("particles.left", n=np.count_nonzero(counts), count=f"{model.n_states:,}")
            return Step(say("particles.resample", **fields), line, note=note)
        stopped = say("particles.stopped", n=run.n - counts.sum()) * bool(counts.sum() < run.n)
        return Step(say("particles.move" if t else "particles.start", **fields), line, note=stopped)

    def _line(self, j: int, working: Row) -> tuple[Row]:
        state = label(short(self.run.model.states[j], 24))
        left = self.cycle.chance(state, self.t, self.t - (self.phase == "move"))
        exact = row(label(f"    {self.say('particles.exactly', value=entry(self.exact, j))}"), role="muted")
        return (row(left, "≈", working, "=", num(entry(log(self.shares), j), "result"), exact),)

    def scatter(self, canvas: Canvas, boxes: Mapping[int, Box]) -> None:
        """Draw each particle in the box of its state, with its weight as its area, or as a cross if 0."""
        n = min(self.run.n, _MOST_DOTS)
        table = np.full((self.run.model.n_states + 1, 4), np.nan)
        table[list(boxes)] = list(boxes.values())
        offsets = 0.16 + 0.68 * ((0.5 + np.arange(n)[:, None] * _SPREAD) % 1)

        def places(states: Array) -> Array:
            return table[states[:n], :2] + offsets * table[states[:n], 2:]

        points, weights, side = places(self.states), self.weights[:n], np.nanmin(table[:, 2:])
        inside, radius = np.isfinite(points[:, 0]), min(side / 10, 4.5) * (1 if n <= 100 else 0.7)
        if self.phase == "move" and self.t and n <= _MOST_TRAILS:
            earlier = places(self.run.particles[self.t - 1])
            went = inside & (np.abs(earlier - points).sum(axis=1) > 0)
            canvas.arrows(earlier[went], points[went], "transition", 0.8, opacity=0.7)
        alive, dead = inside & (weights > 0), points[inside & (weights == 0)]
        radii = np.clip(radius * np.sqrt(weights[alive] * self.run.n), 0.9, side / 4)
        colour = "emission" if self.phase == "weigh" else "ink"
        canvas.shape(shapes.discs(points[alive], radii), colour, opacity=0.8)
        for arm in (radius, radius), (radius, -radius):
            canvas.shape(shapes.segments(dead - arm, dead + arm), None, "alert", 1.6)

    def draw_errors(self, canvas: Canvas, box: Box) -> None:
        """The error at each time so far."""
        run, say = self.run, self.say
        errors, last = run.errors[: self.t + (self.phase != "move")], (steps_of(run) - 1) // 3
        across = say.time(0) - 0.5, say.time(run.length - 1) + 0.5
        top = span([0, 0.05, run.errors[: last + 1].max()])[1]
        chart = panel(canvas, box, say("particles.error"), across, (0, top), say.letter("t"))
        if len(errors):
            times, values = envelope(errors, int(box[2]))
            chart.line(times + say.time(0), values, "ink", 2, say("particles.error"))
            dead = run.died_at == len(errors) - 1
            chart.dots(say.time(len(errors) - 1), errors[-1], "alert" if dead else "ink", 5)


@dataclass(frozen=True, eq=False)
class RunView(View[Particles]):
    """A view of a run, whose model, sequence, number of particles and seed can be changed."""

    responsive = True

    @property
    def observations(self) -> Sequence[Observation]:
        return self.subject.observations

    def carried(self) -> dict[str, str]:
        return {name: str(getattr(self.subject, name)) for name in _LIMITS}

    def act(self, name: str, value: Value, step: int) -> tuple[View, int]:
        if name not in _LIMITS:
            return super().act(name, value, step)
        run = self.subject
        chosen = {"n": run.n, "seed": run.seed, name: setting(name, value)}
        return replace(self, subject=particle_filter(run.model, run.observations, **chosen)), step

    def recomputed(self, model: HMM, observations: Sequence[Observation] | None) -> Self:
        assert observations is not None
        return replace(self, subject=particle_filter(model, observations, self.subject.n, self.subject.seed))


@dataclass(frozen=True, eq=False)
class ParticlesView(RunView, name="particles"):
    """Three steps for each time. Of many states, the most probable are shown."""

    def __len__(self) -> int:
        return steps_of(self.subject)

    def counter(self, step: int) -> str:
        return Swarm(self.subject, step, self.say).counter

    def controls(self, step: int) -> list[Control]:
        return settings_of(self.subject, self.say)

    def explain(self, step: int) -> Step:
        return Swarm(self.subject, step, self.say).explain()

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        swarm, states = Swarm(self.subject, step, self.say), self.subject.model.states
        exact, ((title, aside), other) = np.exp(swarm.exact), swarm.titles
        rows = largest(exact + swarm.shares, _MOST_ROWS)
        tall, names = 44 * len(rows) + 40, [states[i] for i in rows]
        left, middle, right = canvas.panels((5, 4, 4), (tall, tall, 190))
        if len(rows) < len(states):
            aside = self.say("particles.rows", n=len(rows), count=f"{len(states):,}")
        x, y, width, height = titled(canvas, left, title, aside)
        room, pitch = min(fonts.widest(names, 15) + 12, width / 3), min(height / len(rows), 130)
        boxes = {i: (x + room, y + k * pitch, width - room - 2, pitch - 5) for k, i in enumerate(rows)}
        for i, box in boxes.items():
            canvas.box(*box, 6, fill=state_colour(i), opacity=0.3)
            write_label(canvas, box[0] - 7, box[1] + box[3] / 2, states[i], 15, align="right", width=room - 8)
        swarm.scatter(canvas, boxes)
        x, top, width, _ = titled(canvas, middle, other, self.say("particles.outlined"))
        y, room = (top, room) if canvas.narrow else (max(y, top), 0)
        pitch = min(pitch, (middle[1] + middle[3] - y) / len(rows))
        texts = [[fixed(each[i], 3, each) for each in (swarm.shares, exact)] for i in rows]
        for k, i in enumerate(rows):
            level, reach, thick = y + (k + 0.5) * pitch - 2, width - room - 66, min(pitch / 2 - 3, 26)
            if room:
                write_label(canvas, x + room - 7, level, states[i], 15, align="right", width=room - 8)
            for up, share, text in zip((1, 0), (swarm.shares[i], exact[i]), texts[k], strict=True):
                style = {"edge": "ink"} if up else {"fill": state_colour(i)}
                canvas.box(x + room + 1, level - up * (thick + 1), reach * share, thick, 0, **style)
                middle_y = level + thick / 2 - up * (thick + 1)
                canvas.text(x + room + reach * share + 5, middle_y, text, 14, align="left", width=60)
        canvas.text_table(title, names, [title, other], texts)
        swarm.draw_errors(canvas, right)


_COUNTS, _RUNS, _MOST_TIMES = (10, 30, 100, 300, 1000, 3000, 10_000), 10, 30
# Trials are kept for as long as their subject, so that a switch or an undo does not repeat them.
_TRIALS: WeakKeyDictionary[Particles, tuple[Array, Array]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ErrorView(RunView, name="error"):
    """A step for each number of particles, with which the filter is run ten times."""

    tables: bool = False

    def __len__(self) -> int:
        return len(_COUNTS)

    @cached_property
    def possible(self) -> int:
        """At how many times there is an exact belief to compare with."""
        return int(self.subject.exact.filtered.any(axis=1).sum())

    @property
    def trials(self) -> tuple[Array, Array]:
        """For each number of particles: the mean error of each run, and whether it died."""
        if (run := self.subject) not in _TRIALS:
            y = self.observations[: np.clip(self.possible, 1, _MOST_TIMES)]
            runs = (particle_filter(run.model, y, n, run.seed + k) for n in _COUNTS for k in range(_RUNS))
            found = [(each.errors.mean(), each.died_at is not None) for each in runs]
            errors, died = np.transpose(found).reshape(2, -1, _RUNS)
            _TRIALS[run] = errors, died > 0
        return _TRIALS[run]

    def explain(self, step: int) -> Step:
        say, (errors, died) = self.say, (each[step] for each in self.trials)
        if not self.possible:
            return Step(say("filter.gone"))
        mean = number(errors.mean(), 2) if errors.mean() > 1e-12 else "0"
        sentence = say("particles.trial", n=f"{_COUNTS[step]:,}", runs=_RUNS, error=mean)
        deaths = say("particles.deaths", n=died.sum(), runs=_RUNS) * bool(died.any())
        part = say("particles.first_times", n=_MOST_TIMES) * (self.subject.length > _MOST_TIMES)
        if self.possible < min(self.subject.length, _MOST_TIMES):
            part = say("particles.until", t=say.time(self.possible))
        return Step(say.join(sentence, deaths), note=say.join(say("particles.law"), part))

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        say, (errors, died), across = self.say, self.trials, np.log10(_COUNTS)
        dots, means = (np.log10(np.maximum(each, 1e-6)) for each in (errors, errors.mean(axis=1)))
        low = min(int(np.floor(dots.min())), -1)
        up = {float(k): number(10.0**k) for k in range(low, 1)} | ({-6.0: "≤10⁻⁶"} if low == -6 else {})
        marks = {float(x): f"{n:,}" for x, n in zip(across, _COUNTS, strict=True)}
        box, title = (0, 0, canvas.width, canvas.height), say("particles.mean_error")
        chart = panel(canvas, box, title, (0.8, 4.2), (low - 0.1, 0.1), say("particles.n"), marks, up)
        chart.line(across, means[-1] - (across - across[-1]) / 2, "muted", 1.4, "1/√n", dash="dashed")
        places = np.add.outer(across, np.linspace(-0.05, 0.05, _RUNS))[: step + 1]
        for chosen, colour in (~died[: step + 1], "line"), (died[: step + 1], "alert"):
            chart.dots(places[chosen], dots[: step + 1][chosen], colour, 3.5)
        chart.line(across[: step + 1], means[: step + 1], "earlier", 2.4, title)
        chart.dots(across[step], means[step], "earlier", 6)
        cells = ([number(each, 2)] for each in errors.mean(axis=1)[: step + 1])
        canvas.text_table(say("particles.n"), _COUNTS[: step + 1], [title], cells)
