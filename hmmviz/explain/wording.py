"""The language and the notation in which steps are explained."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Integral

from hmmviz.explain.formula import Formula, Part, Row, label, row, var
from hmmviz.explain.notation import KEYS, Notation, NotationLike, notation_of
from hmmviz.explain.patterns import filled
from hmmviz.language import LANGUAGES, catalogue, settings, template

# A state that is just a number reads as "state 3" in these fields of a message.
_STATE_FIELDS = frozenset(
    {"state", "source", "target", "before", "after", "filtered", "smoothed", "viterbi", "truth"}
)
# What a message has that depends on the notation or on the first time. A field is matched so as to skip it,
# and an "A" that opens an English sentence is the article.
_SINCE = re.compile(r"(?<=\{)1(?=[:…])")
_SYMBOL = re.compile(
    r"\{[^}]*\}|(?<![A-Za-z'’_-])t = (?P<time>\d)\b(?!,\d)|(?:^|(?<=[.:?⚠] ))A (?!is )(?=[A-Za-z{])"
    r"|(?P<letter>[αβγδψξπθ]|(?<![A-Za-z'’_.])[ABTcijkt](?![A-Za-z_-]|\.[a-z]))"
)


def configure(*, language: str | None = None, notation: NotationLike | None = None) -> None:
    """Set the language and the notation of all that is shown, drawn, saved or checked from here on.

    `language` is "en", "zh" or "ja". `notation` is "lecture", "rabiner", "jurafsky", "durbin", "russell",
    "bishop" or a dict. One that is left out stays as it is, and a call's own keyword wins over both.
    """
    say = Wording.of(language, notation)
    settings.language = say.language
    settings.notation = say.notation


@lru_cache(4096)
def _message(
    key: str, one: bool, language: str, variants: tuple[str, ...], symbols: Notation, first: int
) -> str:
    """The form of a message that a `Wording` fills in."""
    messages = catalogue(language)
    if key not in messages and key.startswith(("view.", "title.", "switch.")):
        return _literal(key.removesuffix(".label").split(".", 2)[-1])  # A user's view has no catalogue.
    key = next((key + ending for ending in variants if key + ending in messages), key)
    return _restyled(key, template(key, language, int(one)), symbols, first)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _restyled(key: str, text: str, symbols: Notation, first: int) -> str:
    """A message in another notation. Its fields are not yet filled, so a user's labels are never touched."""
    if re.fullmatch(r"(notation|example|format|code)\..*|family\.\w+\.(title|name)", key):
        return text
    bases = "AT" if re.search(r"(?<![A-Za-z])[CG](?![A-Za-z])", text) else ""

    def restyle(found: re.Match[str]) -> str:
        if found["time"]:
            new = f"{symbols.letter('t')} = {int(found['time']) - 1 + first}"
        elif found["letter"] in KEYS and found["letter"] not in bases:
            new = symbols.letter(found["letter"])
        else:
            return found[0]
        return _literal(new)

    return _SYMBOL.sub(restyle, text)


@dataclass(frozen=True)
class Wording:
    """Call it with a message's key for words; its methods give the symbols and the times.

    Code and catalogues use the lecture's letters, such as α, A and t, and this turns them into the
    notation's. `first` is the number of the first time, and `length` the number of times, if that is known.
    `variants` are the endings of the messages to prefer, as "_chain" is for a plain Markov chain. `prior`
    says whether the sequence opens with a gap, if there is a sequence.
    """

    language: str = field(default_factory=lambda: settings.language)
    notation: NotationLike = field(default_factory=lambda: settings.notation)
    first: int = 1
    length: int | None = None
    variants: tuple[str, ...] = ()
    prior: bool | None = None

    def __post_init__(self) -> None:
        if self.language not in list(LANGUAGES):
            raise ValueError(f"language is {self.language!r}, but must be one of {list(LANGUAGES)}.")
        if not isinstance(self.first, Integral) or isinstance(self.first, bool) or abs(self.first) >= 10**12:
            raise ValueError(f"first must be a whole number, such as 0 or a year, not {self.first!r}.")
        symbols = self.symbols  # A bad notation fails here, and not in the middle of a picture.
        if not isinstance(self.notation, str):  # A dict could not be part of a cache's key.
            object.__setattr__(self, "notation", symbols)

    @classmethod
    def of(
        cls, language: str | None = None, notation: NotationLike | None = None, first: int = 1
    ) -> "Wording":
        """The wording for a call's keywords, where None stands for what `configure` has set."""
        language = settings.language if language is None else language
        return cls(language, settings.notation if notation is None else notation, first)

    @cached_property
    def symbols(self) -> Notation:
        """The notation's patterns and letters."""
        return notation_of(self.notation)

    def __call__(self, key: str, /, **values: object) -> str:
        """Fill in a message. Where `n` is 1, the message `<key>_one` is preferred."""
        for name in _STATE_FIELDS.intersection(values):
            values[name] = self.state(values[name])
        one = values.get("n") in (1, "1")
        return _message(key, one, self.language, self.variants, self.symbols, self.first).format(**values)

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

    def time(self, t: int) -> int:
        """The number of the time at array position `t`."""
        return int(t + self.first)

    def moment(self, t: int) -> Formula:
        """The time at array position `t`, in a formula."""
        return label(self.time(t))

    def at(self, t: int) -> str:
        """The time at array position `t` as a heading, such as "t = 3"."""
        return f"{self.letter('t')} = {self.time(t)}"

    def letter(self, ours: str) -> str:
        """The notation's name for one of the lecture's letters: α β δ ψ γ ξ, π A B θ, t T i j k, P S O."""
        return self.symbols.letter(ours)

    def var(self, ours: str) -> Formula:
        """`letter`, in a formula."""
        _, exp, name = self.letter(ours).rpartition("exp ")
        return row(exp, var(name)) if exp else var(name)

    def write(self, key: str, **slots: Part) -> Row:
        """Any of the notation's patterns, with its slots filled."""
        if key not in ("start", "transition", "emission", "stop"):  # There, a T is the name of a table.
            slots["T"] = self.var("T") if self.length is None else self.moment(self.length - 1)
        # A stretch such as e_{1:t} begins at the first time, or after a prior at t = 0.
        since = self.first + (self.first == 0 and self.prior is not False)
        return filled(_SINCE.sub(str(since), self.symbols.forms[key]), slots)

    @property
    def opens_unseen(self) -> bool:
        """Whether the first time has no observation. With no sequence, e_{1:T} from t = 0 says so."""
        if self.prior is None:
            return self.first == 0 and bool(_SINCE.search(self.symbols.forms["data"]))
        return self.prior

    @property
    def theta(self) -> Formula:
        """The model's parameters."""
        return self._symbol("model")

    @property
    def data(self) -> Formula:
        """The whole observed sequence."""
        return self._symbol("data")

    @property
    def path(self) -> Formula:
        """The whole hidden sequence."""
        return self._symbol("path")

    def hidden(self, time: Part) -> Formula:
        """The state at a time."""
        return self._symbol("state", t=time)

    def observed(self, time: Part) -> Formula:
        """The observation at a time."""
        return self._symbol("observation", t=time)

    def _symbol(self, key: str, **slots: Part) -> Formula:
        written = self.write(key, **slots)
        return written.parts[0] if len(written.parts) == 1 else written

    def cell(self, letter: str, time: Part, *states: Part) -> Row:
        """An entry of α, β, γ, δ, ψ (one state) or ξ (two). α̂, β̂ and δ̂ are scaled."""
        return self.write(KEYS[letter], t=time, **dict(zip("ij", states, strict=False)))

    def likelihood(self) -> Row:
        """The probability of the data under the model."""
        return self.write("likelihood")

    def start(self, state: Part) -> Row:
        """π_i."""
        return row(*self.write("start", i=state).parts, role="transition")

    def transition(self, source: Part, target: Part) -> Row:
        """a_ij."""
        return row(*self.write("transition", i=source, j=target).parts, role="transition")

    def stop(self, state: Part) -> Row:
        """The probability of stopping in a state."""
        return row(*self.write("stop", i=state, stop=label(self("table.stop"))).parts, role="transition")

    def emission(self, state: Part, observation: Part) -> Row:
        """b_i(y)."""
        return row(*self.write("emission", i=state, y=observation).parts, role="emission")


class InputError(ValueError):
    """Bad input, as a message that the player can give in its own language."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(Wording()(key, **values))
        self.key, self.values = key, values
