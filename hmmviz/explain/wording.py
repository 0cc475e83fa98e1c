"""The language and the notation in which steps are explained."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hmmviz.explain.formula import Formula, Part, Row, label, row, sub, var

LANGUAGES = {"en": "EN", "zh": "中文", "ja": "日本語"}
NOTATIONS = ("lecture", "rabiner")
# A state that is just a number reads as "state 3" in these fields of a message.
_STATE_FIELDS = frozenset(
    {"state", "source", "target", "before", "after", "filtered", "smoothed", "viterbi", "truth"}
)


@cache
def catalogue(language: str) -> dict[str, str]:
    """All messages of a language, by dotted key. Each feature keeps its own in `messages/<language>.toml`."""
    files = Path(__file__).parents[1].glob(f"**/messages/{language}.toml")
    pages = [tomllib.loads(file.read_text("utf-8")) for file in files]
    return {key: text for page in pages for key, text in _flatten(page)}


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@dataclass(frozen=True)
class Wording:
    """Call it with a message's key for words; its methods give the symbols.

    The lecture writes α_i(t), x_t, y_t and θ where Rabiner writes α_t(i), q_t, O_t and λ.
    """

    language: str = "en"
    notation: str = "lecture"

    def __post_init__(self) -> None:
        if self.language not in list(LANGUAGES):
            raise ValueError(f"language is {self.language!r}, but must be one of {list(LANGUAGES)}.")

    def __call__(self, key: str, /, **values: object) -> str:
        """Fill in a message. Where `n` is 1, the message `<key>_one` is preferred."""
        messages = catalogue(self.language)
        if key not in messages and key.startswith(("view.", "title.", "switch.")):
            return key.removesuffix(".label").split(".", 2)[-1]  # A user's view has no catalogue.
        for name in _STATE_FIELDS.intersection(values):
            values[name] = self.state(values[name])
        singular = messages.get(f"{key}_one") if values.get("n") in (1, "1") else None
        return (singular or messages[key]).format(**values)

    def state(self, name: object) -> str:
        """A state's name in running text, where a bare number would read as a value."""
        numbered = catalogue(self.language)["player.numbered_state"]
        return numbered.format(state=name) if isinstance(name, int) else str(name)

    def join(self, *sentences: str) -> str:
        """Run sentences together, leaving out empty ones."""
        return self("punctuation.gap").join(filter(None, sentences))

    def listing(self, items: Iterable[object]) -> str:
        """List labels with the language's comma."""
        return self("punctuation.comma").join(map(str, items))

    @property
    def theta(self) -> Formula:
        """The model's parameters."""
        return var("λ" if self.notation == "rabiner" else "θ")

    @property
    def data(self) -> Formula:
        """The whole observed sequence."""
        return var("O" if self.notation == "rabiner" else "Y")

    @property
    def path(self) -> Formula:
        """The whole hidden sequence."""
        return var("Q" if self.notation == "rabiner" else "X")

    def hidden(self, time: Part) -> Formula:
        """The state at a time."""
        return sub(var("q" if self.notation == "rabiner" else "x"), time)

    def observed(self, time: Part) -> Formula:
        """The observation at a time."""
        return sub(var("O" if self.notation == "rabiner" else "y"), time)

    def cell(self, letter: str, time: Part, *states: Part) -> Row:
        """An entry of α, β, γ, δ, ψ (one state) or ξ (two)."""
        which = row(*[piece for state in states for piece in (",", state)][1:])
        below, inside = (time, which) if self.notation == "rabiner" else (which, time)
        return row(sub(var(letter), below), "(", inside, ")")

    def likelihood(self) -> Row:
        """The probability of the data under the model."""
        return row(var("P"), "(", self.data, "|", self.theta, ")")

    @staticmethod
    def start(state: Part) -> Row:
        """π_i."""
        return row(sub(var("π"), state), role="transition")

    @staticmethod
    def transition(source: Part, target: Part) -> Row:
        """a_ij."""
        return row(sub(var("a"), source, ",", target), role="transition")

    def stop(self, state: Part) -> Row:
        """The probability of stopping in a state."""
        return self.transition(state, label(self("table.stop")))

    @staticmethod
    def emission(state: Part, observation: Part) -> Row:
        """b_i(y)."""
        return row(sub(var("b"), state), "(", observation, ")", role="emission")


def moment(t: int) -> Formula:
    """The time of array position `t`, counted from 1 as the lectures do."""
    return label(t + 1)


class InputError(ValueError):
    """Bad input, as a message that the player can give in its own language."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(Wording()(key, **values))
        self.key, self.values = key, values
