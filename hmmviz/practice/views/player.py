"""The practice mode of the player."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.view import Control, Value, View, view_of
from hmmviz.explain.formula import Formula, Row, Term, joined, label, row
from hmmviz.explain.labels import short
from hmmviz.explain.step import Observation, Step
from hmmviz.explain.wording import Wording
from hmmviz.model import HMM
from hmmviz.practice.blanks import exercise_for
from hmmviz.practice.blanks.base import Blanks, Exercise, Spot, Unsuited
from hmmviz.practice.blanks.judging import judge, read_state
from hmmviz.practice.expressions import read_working
from hmmviz.practice.mistakes import describe
from hmmviz.practice.progress import HINT, UNTOUCHED, WORKING, Answer, from_data, to_data
from hmmviz.practice.rounding import is_rounded
from hmmviz.practice.views.pictures import Board, draw_board

_LONGEST_QUOTED = 40
_STARTS = "forward", "delta", "product", "back_total"
_EQUALS = Term("=", "operator"), Term("←", "operator")


@dataclass(frozen=True, eq=False, kw_only=True)
class PracticeView(View[Exercise], name="practice"):
    """Step 2k asks for blank k, and step 2k + 1 works it out. Every step past the open blank stays on it.

    Where no kernel can judge an answer, the view is `unlocked`, so that stepping on reveals each one.
    `whole` shows all the columns of a trellis, if they fit.
    """

    filled: tuple[Answer, ...] = ()
    attempt: Answer = UNTOUCHED
    unlocked: bool = False
    whole: bool = False

    responsive = True

    def __len__(self) -> int:
        return 2 * len(self.subject.asked)

    @property
    def result(self) -> Any:
        return self.subject.result

    @property
    def model(self) -> HMM | None:
        """The old tables play no part in an M-step."""
        return None if self.subject.topic == "m_step" else self.subject.model

    @property
    def poster(self) -> int:
        return min(self._frontier, len(self) - 1)

    @property
    def _frontier(self) -> int:
        """The step of the open blank, or one past the end if there is none."""
        return len(self) if self.unlocked else 2 * len(self.filled)

    def _at(self, step: int) -> tuple[int, Spot, bool]:
        """The number of a step's blank, its entry, and whether its answer is on show."""
        k, solved = divmod(min(step, self._frontier), 2)
        return k, self.subject.asked[k], bool(solved)

    @property
    def observations(self) -> Sequence[Observation] | None:
        return getattr(self.subject.result, "observations", None)

    def default_title(self) -> str:
        return self.say(f"practice.title.{self.subject.topic}")

    def counter(self, step: int) -> str:
        return self.say("practice.counter", n=self._at(step)[0] + 1, count=len(self.subject.asked))

    def offline(self) -> View:
        return replace(self, filled=(), attempt=UNTOUCHED, unlocked=True)

    # Words and picture.

    def explain(self, step: int) -> Step:
        say, (k, spot, solved) = self.say, self._at(step)
        if solved:  # The ordinary player's notes can hold later answers, such as the sum of a column.
            note = "" if self.unlocked else self._feedback(k)
            finished = self._summary() if not self.unlocked and step == len(self) - 1 else ""
            return replace(self.subject.worked(spot, say), note=say.join(note, finished))
        if step < self._frontier:
            return replace(_question(self.subject, spot, say), note=say("practice.stepping"))
        hinted = self.attempt.help >= HINT
        asked, feedback = _question(self.subject, spot, say, hinted), self._feedback(k)
        note = say("practice.clicking" if spot.is_state else "practice.typing")
        if step > self._frontier:
            note = say("practice.in_order")
        elif k and self.filled[-1].outcome != "shown" and self.attempt == UNTOUCHED:
            note = say.join(self._feedback(k - 1), note)
        sentence = say.join(feedback, asked.sentence) if hinted else feedback or asked.sentence
        return replace(asked, sentence=sentence, note=note)

    def _feedback(self, k: int) -> str:
        """The judgement of what was last typed into a blank."""
        say, answer, spot = self.say, (*self.filled, self.attempt)[k], self.subject.asked[k]
        if answer.judgement is None:
            return ""
        (outcome, causes), text = answer.judgement, answer.text
        advice = describe([(name,) for name in causes], say) if causes or outcome == "wrong" else ""
        if spot.is_state:
            states = self.subject.model.states
            chosen, kept = read_state(text, states), int(self.subject.right(spot))
            text = str(states[chosen])
            if outcome == "right" and chosen != kept:
                return say("practice.tied", text=text, state=states[kept])
        elif outcome != "right" and not causes:
            working = read_working(text)
            if working.is_bare and is_rounded(working.value, self.subject.right(spot)):
                advice = say("practice.more_digits")
            elif outcome == "rough":
                advice = say("practice.show_working" if working.is_bare else "practice.use_entries")
        return say.join(say(f"practice.{outcome}", text=short(text, _LONGEST_QUOTED, around=0)), advice)

    def _summary(self) -> str:
        outcomes = [answer.outcome for answer in self.filled]
        counts = {name: outcomes.count(name) for name in ("first", "later", "shown")}
        return self.say("practice.finished", **counts)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        exercise, (_, spot, solved) = self.subject, self._at(step)
        attempt = self.attempt if step >= self._frontier else UNTOUCHED
        answers = zip(exercise.asked, self.filled, strict=False)
        board = Board(
            exercise,
            self.say,
            known=exercise.spots[spot] + solved,
            focus=spot,
            lit=solved or attempt.help >= HINT,
            missed=attempt.judgement is not None and attempt.judgement.outcome == "wrong",
            ticked={each for each, answer in answers if answer.outcome != "shown"},
            step_of=self._step_of,
            whole=self.whole,
            aligned=True,
        )
        draw_board(canvas, board)

    def _step_of(self, spot: Spot) -> int:
        """Where a click leads: to the working of an entry that is filled, or else to a question."""
        asked, places = self.subject.asked, self.subject.spots
        k = min(bisect_left(asked, places[spot], key=places.__getitem__), len(asked) - 1)
        return min(2 * k + (asked[k] == spot), self._frontier)

    # Controls.

    def controls(self, step: int) -> list[Control]:
        say, attempt = self.say, self.attempt
        again = Control("button", "again", say("practice.again"), disabled=not (self.filled or attempt.help))
        if step >= self._frontier:
            words, level = ("show", WORKING) if attempt.help >= HINT else ("hint", HINT)
            target = [len(self.filled), level]
            return [
                Control("field", "answer", say("practice.answer"), attempt.text, place="explanation"),
                Control("button", "help", say(f"practice.help.{words}"), target, place="explanation"),
                again,
            ]
        if self._frontier < len(self):
            onward = Control("jump", "onward", say("practice.onward"), self._frontier, place="explanation")
            return [onward, again]
        return [again]

    def act(self, name: str, value: Value, step: int) -> tuple[View, int]:
        """Each click names its blank, so that a click that arrives late or twice changes nothing.

        "help" takes the number of a blank and the level of help to reach. "answer" takes text for the open
        blank, or the number of a blank and text for it.
        """
        if name == "again":
            return replace(self, filled=(), attempt=UNTOUCHED), 0
        if name not in ("answer", "help"):
            return super().act(name, value, step)
        match value:
            case str(given):
                blank = len(self.filled)
            case [int(blank), str() | int() as sent]:
                given = str(sent)
            case _:
                raise ValueError(f"{name} takes the number of a blank and a value, not {value!r}.")
        if blank != len(self.filled) or self._frontier == len(self):
            return self, step
        attempt = self.attempt
        if name == "help":
            attempt = attempt._replace(help=max(attempt.help, min(int(given), WORKING)))
        elif (text := given.strip()) not in ("", attempt.text):
            judgement = judge(self.subject, self.subject.asked[blank], text)
            attempt = Answer(text, judgement, attempt.help + (judgement.outcome == "wrong"))
        if attempt == self.attempt:
            return self, step
        if attempt.outcome == "open":
            return replace(self, attempt=attempt), self._frontier
        view = replace(self, filled=(*self.filled, attempt), attempt=UNTOUCHED)
        return view, min(view._frontier - (attempt.outcome == "shown"), len(self) - 1)

    # Keeping the learner's work.

    @property
    def progress(self) -> dict[str, Any] | None:
        """The answers, tries and hints so far as plain JSON, or None if there are none."""
        answers = [*self.filled, *[self.attempt] * (self.attempt != UNTOUCHED)]
        return to_data(self.subject, answers) if answers else None

    def resumed(self, progress: object) -> Self:
        """This view with saved `progress`. An `InputError` says if it is damaged, or of another exercise."""
        answers = [] if progress is None else from_data(self.subject, progress)
        attempt = answers.pop() if answers and answers[-1].outcome == "open" else UNTOUCHED
        return replace(self, filled=tuple(answers), attempt=attempt)


def practice_view(x: object, topic: str | None = None, blanks: Blanks = None, **options: Any) -> View:
    """The view in which to fill in a result. `options` are those of every view."""
    first = Wording.of(first=options.get("first", 1)).first
    options.pop("groups", None)  # An example's options may hold them, but each blank belongs to one state.
    return view_of(exercise_for(x, topic, blanks, first), **options)


def practice_of(view: View) -> View | None:
    """Practice on what a view shows, in its language and notation, or None if it offers none."""
    if isinstance(view, PracticeView):
        return None
    try:
        exercise = exercise_for(view.result, view.name if view.name in ("xi", "filter") else None)
    except Unsuited:
        return None
    whole = getattr(view, "whole", False)
    return view_of(exercise, language=view.language, notation=view.notation, first=view.first, whole=whole)


# The question and the hint are cut from a worked step, so that neither holds the answer.


def _in_symbols(formula: Formula | None) -> bool:
    """Whether a formula holds no number and no result."""
    match formula:
        case Term(_, kind):
            return kind != "number"
        case Row(parts, role):
            return role != "result" and all(map(_in_symbols, parts))
    return formula is None or all(map(_in_symbols, formula))


def _parts(worked: Step) -> Iterator[Formula]:
    line = worked.formulas[0]
    return iter(line.parts if isinstance(line, Row) else [line])


def symbol(exercise: Exercise, spot: Spot, say: Wording) -> Row:
    """What an entry is called: the left side of its formula."""
    return row(*takewhile(lambda part: part not in _EQUALS, _parts(exercise.worked(spot, say))))


def _rule(worked: Step) -> Row:
    """A formula up to where its numbers begin."""
    parts = list(takewhile(_in_symbols, _parts(worked)))
    return row(*parts, *["="] * (parts[-1] not in _EQUALS))


def _question(exercise: Exercise, spot: Spot, say: Wording, hint: bool = False) -> Step:
    """Ask for an entry. The hint says how in words and in symbols, and lights the parameters to use."""
    worked, states = exercise.worked(spot, say), exercise.model.states
    left = _rule(worked) if hint else row(symbol(exercise, spot, say), "=")
    given = exercise.given(spot, say)
    asked = row(left, row(label("?"), role="result"))
    lines = (asked, joined(",   ", given)) if len(given) > 1 else (joined(",     ", [asked, *given]),)
    if not hint:
        names = {"state": states[spot.i], "target": states[spot.j]} if spot.kind != "emission" else {}
        return Step(say(f"practice.ask.{spot.kind}", t=say.time(spot.t), **names), lines)
    if spot.t == 0 and spot.kind in _STARTS and exercise.result.observations[0] is None:
        say = replace(say, variants=("_chain",))  # A prior has no emission, just as a plain chain has none.
    sentence = say(f"practice.hint.{spot.kind}{'_first' * exercise.is_initial(spot)}")
    return Step(sentence, lines, frozenset() if spot.kind == "path" else worked.lit)
