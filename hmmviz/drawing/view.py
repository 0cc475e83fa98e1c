"""What every view is: an immutable description of how to draw and explain each step of a subject."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from hmmviz.datasets.examples import Example
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.letterforms import Letterforms, letterforms
from hmmviz.explain.notation import NotationLike
from hmmviz.explain.step import Observation, Step
from hmmviz.explain.wording import Wording, settings
from hmmviz.model import HMM
from hmmviz.model.tabular import Table, table_of
from hmmviz.view_table import VIEWS

# What a control sends: a choice, a text, a number, or a list of them.
Value = str | bool | int | float | Sequence["Value"] | None
Subject = TypeVar("Subject")
_REGISTERED: dict[type, dict[str, type["View"]]] = {}


@dataclass(frozen=True)
class Control:
    """Something to operate in the player. Using it calls the view's `act` with its name and a value.

    A "switch" or "menu" sends the key of one of its `options`, a "field" its text, a "button" or "link" its
    `value`, and a "slider" a number within `limits`. A "jump" goes to the step in `value`, and "audio" plays
    the data URI in `value`; only those two need no kernel, so only they are exported.
    """

    kind: Literal["switch", "menu", "field", "button", "link", "slider", "jump", "audio"]
    name: str
    label: str = ""
    value: Value = None
    options: Mapping[str, str] | Mapping[str | bool, str] = field(default_factory=dict)
    place: Literal["header", "tools", "explanation", "footer"] = "tools"
    limits: tuple[float, float] = (0, 1)
    disabled: bool = False


@dataclass(frozen=True, eq=False)
class View(Generic[Subject]):
    """Subclass it as a frozen dataclass, with `draws=` the subject's type and a `name=`.

    The package's own views subclass `View[<that type>]`, and are listed in `hmmviz.view_table` instead.

    Its fields are the options of `show`, `plot` and `save`. A field listed in `choices` is checked, and gets
    a switch whose words are the messages `switch.<field>.label` and `switch.<field>.<choice>`.
    """

    subject: Subject
    _: KW_ONLY
    language: str = field(default_factory=lambda: settings.language)
    notation: NotationLike = field(default_factory=lambda: settings.notation)
    first: int = 1
    title: str | None = None
    tables: bool = True

    name: ClassVar[str]
    choices: ClassVar[Mapping[str, Sequence[str | bool]]] = {}
    # The options that open this view when none is named.
    opened_by: ClassVar[Sequence[str]] = ()
    # Whether the player offers to find a sequence on which the decoders disagree.
    decodes: ClassVar[bool] = False
    # Whether an editable view can show the textbook examples in place of its own model.
    takes_examples: ClassVar[bool] = True
    # Whether it can show a model whose tables are excerpts, so that such examples are offered.
    takes_excerpts: ClassVar[bool] = False
    # Whether the view is about what the states emit. If not, the emission table is left out.
    emits: ClassVar[bool] = True
    # Whether `draw` suits every layout. If not, a small screen pans across the picture at its full size.
    responsive: ClassVar[bool] = False

    def __init_subclass__(cls, draws: type | tuple[type, ...] = (), name: str = "") -> None:
        super().__init_subclass__()
        if name:
            cls.name = name
        for kind in draws if isinstance(draws, tuple) else (draws,):
            _REGISTERED.setdefault(kind, {})[name] = cls

    def __post_init__(self) -> None:
        say = Wording.of(self.language, self.notation, self.first)
        object.__setattr__(self, "language", say.language)
        object.__setattr__(self, "notation", say.notation if isinstance(say.notation, str) else say.symbols)
        for option, allowed in self.choices.items():
            if getattr(self, option) not in allowed:
                raise ValueError(
                    f"{option} is {getattr(self, option)!r}, but must be one of {list(allowed)}."
                )

    # What each view defines.

    def __len__(self) -> int:
        """The number of steps."""
        raise NotImplementedError

    def explain(self, step: int) -> Step:
        """The words and formulas of a step."""
        raise NotImplementedError

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        """Fill the canvas, whatever its width. `before` is this view before the last edit."""
        raise NotImplementedError

    # What a view may change.

    @classmethod
    def suits(cls, subject: Subject) -> bool:
        """Whether the view is on offer for this subject of its type."""
        return True

    def default_title(self) -> str:
        """The title, unless the user gave one."""
        return self.say(f"title.{self.name}")

    def hint(self, step: int) -> str:
        """What a live player adds to a step's note: an invitation that no figure or export could honour."""
        return ""

    def counter(self, step: int) -> str:
        """The words beside the slider."""
        return self.say("player.counter", step=f"{step + 1:,}", count=f"{len(self):,}")

    @property
    def conclusion(self) -> int:
        """The step that shows the outcome, which `plot` and `save` draw unless they are given another."""
        return -1

    @property
    def poster(self) -> int:
        """The step that a player's still picture shows."""
        return self.conclusion

    @property
    def result(self) -> Subject:
        """What is on show: the subject, unless a switch has derived something else from it."""
        return self.subject

    @property
    def model(self) -> HMM | None:
        """The model that an edit changes."""
        return getattr(self.subject, "model", None)

    def table(self) -> Table:
        """What a .csv file of this view holds."""
        return table_of(self.result, self.first)

    def model_at(self, step: int) -> HMM | None:
        """The model whose tables stand beside a step."""
        return self.model

    @property
    def observations(self) -> Sequence[Observation] | None:
        """The sequence that the user may retype, if there is just one."""
        return None

    def recomputed(self, model: HMM, observations: Sequence[Observation] | None) -> Self:
        """This view of another model or sequence. A view that defines it can be edited live."""
        raise NotImplementedError

    def renamed(self, model: HMM, kind: Literal["states", "symbols"], old: Hashable, new: Hashable) -> Self:
        """This view of `model`, in which one label has changed. Whatever holds that label follows it."""
        observations = self.observations
        if (kind == "symbols" or model.observed) and observations is not None:
            observations = [new if each == old else each for each in observations]
        return self.recomputed(model, observations)

    def of_example(self, example: Example) -> Self:
        """This view of an example that was picked, with its times numbered as its source numbers them."""
        view = self.recomputed(example.model, example.observations).with_true_states(example.true_states)
        return replace(view, first=example.options.get("first", example.first_year or 1))

    def with_true_states(self, true_states: Sequence[Hashable] | None) -> Self:
        """This view with the true states of an example that was picked, if it can show them."""
        return self

    def picked(self, step: int) -> Self:
        """This view, with whatever a step has picked out made the subject of its siblings."""
        return self

    def step_from(self, other: "View", step: int) -> int:
        """The step at which to open this view, coming from a step of a sibling."""
        return 0

    def enlarged(self, panel: str) -> "View":
        """This view with only a panel that it has made `zoomable`. It must have as many steps."""
        raise NotImplementedError

    def offline(self) -> "View":
        """The view to export, where no kernel can answer. It must have as many steps."""
        return self

    def controls(self, step: int) -> list[Control]:
        """The view's own controls. The player adds those that all views share."""
        return [
            Control(
                "switch",
                option,
                self.say(f"switch.{option}.label"),
                getattr(self, option),
                {choice: self.say(f"switch.{option}.{choice}") for choice in allowed},
                "header",
            )
            for option, allowed in self.choices.items()
        ]

    def carried(self) -> dict[str, str]:
        """The texts of fields that only a sibling shows. They are kept as work, and `act` must take them."""
        return {}

    def act(self, name: str, value: Value, step: int) -> tuple["View", int]:
        """The view and the step after a control is used. A ValueError's message is shown in the player."""
        if name == "notation":
            return replace(self, notation=self.say.symbols.switched(str(value))), step
        change: dict[str, Any] = {name: value}  # `__post_init__` checks it.
        return replace(self, **change), step

    # What all views share.

    @cached_property
    def say(self) -> Wording:
        """The words, symbols and times of this view's `language`, `notation` and `first`."""
        model, length = self.model, None if self.observations is None else len(self.observations)
        kinds = {} if model is None else {"_chain": model.observed, "_excerpt": model.excerpt}
        variants, seen = tuple(filter(kinds.get, kinds)), self.observations
        prior = seen[0] is None if seen is not None and length else None
        return Wording(self.language, self.notation, self.first, length, variants, prior)

    def label_groups(self) -> list[tuple[Hashable, ...]]:
        """The user's labels, in groups that are each in one language."""
        model = self.model
        return [(str(self.title),)] + ([] if model is None else [model.states, model.symbols or ()])

    @cached_property
    def forms(self) -> Letterforms:
        """Which of this view's texts are in Chinese letterforms, and which in Japanese."""
        return letterforms(self.language, *self.label_groups())

    @property
    def heading(self) -> str:
        """The title on show."""
        return self.default_title() if self.title is None else str(self.title)

    @property
    def editable(self) -> bool:
        """Whether the player can change the model."""
        return self.model is not None and type(self).recomputed is not View.recomputed

    def index(self, step: int | None, default: int | None = None) -> int:
        """Resolve a Python index of a step. Without one it is `default`, or else the conclusion."""
        default = self.conclusion if default is None else default
        try:
            return range(len(self))[default if step is None else step]
        except (IndexError, TypeError):
            raise ValueError(
                f"There is no step {step!r}: this view has steps 0 to {len(self) - 1}."
            ) from None

    def sibling(self, name: str) -> "View":
        """Another view of the same subject, with the options that the two share."""
        kind = views_of(self.subject)[name]
        shared = (_options(kind) & _options(type(self))) - {"tables", *self.choices}
        return kind(self.subject, **{option: getattr(self, option) for option in shared})


def _options(kind: type[View]) -> set[str]:
    return {option.name for option in fields(kind)} - {"subject"}


@cache
def _built_in(name: str) -> type[View]:
    return resolve_name(f"hmmviz.{name}")


def views_of(subject: object) -> dict[str, type[View]]:
    """The views of a subject by name, the default first."""
    for kind in type(subject).__mro__:
        listed = VIEWS.get(kind.__name__, []) if kind.__module__.startswith("hmmviz.") else []
        if found := {view.name: view for view in map(_built_in, listed)} | _REGISTERED.get(kind, {}):
            return {name: view for name, view in found.items() if view.suits(subject)}
    raise ValueError(
        f"There is no picture of a {type(subject).__name__}. "
        "Pass a model, a result such as forward(model, y), or a run."
    )


def view_of(subject: object, view: str | None = None, **options: Any) -> View:
    """Choose and build the view of a subject."""
    if isinstance(getattr(subject, "view", None), View):  # a player, as it stands
        subject = subject.view  # type: ignore[attr-defined]
    if isinstance(subject, View):
        return replace(subject.sibling(view) if view else subject, **options)
    views = views_of(subject)
    if view is not None and view not in views:
        raise ValueError(f"A {type(subject).__name__} has the views {list(views)}, not {view!r}.")
    # An option may belong to one view, and then it asks for that one.
    asked = [name for name, kind in views.items() if not options.keys().isdisjoint(kind.opened_by)]
    kind = views[view or next(iter(asked or views))]
    if unknown := sorted(set(options) - _options(kind)):
        raise ValueError(
            f"The {kind.name} view has no option {unknown[0]!r}. It has {sorted(_options(kind))}."
        )
    return kind(subject, **options)
