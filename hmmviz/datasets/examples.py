"""Textbook models with their data. Each unpacks as `model, y = weather()`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from hmmviz.model import HMM, Gaussian, Poisson


@dataclass(frozen=True, repr=False)
class Example:
    """A model and a sequence, with the hidden states and the year of the first step where they are known."""

    name: str
    model: HMM
    observations: Any
    credit: str
    true_states: list[Any] | None = None
    first_year: int | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.model, self.observations))

    def __repr__(self) -> str:
        return f"<Example {self.name}: {self.model.n_states} states, {len(self.observations)} observations>"


def weather() -> Example:
    """Guess the weather from what a friend does each day."""
    model = HMM(
        states=["Rainy", "Sunny"],
        symbols=["Walk", "Shop", "Clean"],
        start=[0.6, 0.4],
        transition=[[0.7, 0.3], [0.4, 0.6]],
        emission=[[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]],
    )
    return Example("weather", model, ["Walk", "Shop", "Clean"], "The Rainy/Sunny example of Wikipedia")


def fever() -> Example:
    """Guess whether a patient has a fever from how they feel."""
    model = HMM(
        states=["Healthy", "Fever"],
        symbols=["normal", "cold", "dizzy"],
        start=[0.6, 0.4],
        transition=[[0.7, 0.3], [0.4, 0.6]],
        emission=[[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]],
    )
    return Example("fever", model, ["normal", "cold", "dizzy"], "The Healthy/Fever example of Wikipedia")


def boxes_and_balls() -> Example:
    """Guess which of three boxes each ball came from."""
    model = HMM(
        states=["1", "2", "3"],
        symbols=["red", "white"],
        start=[0.2, 0.4, 0.4],
        transition=[[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]],
        emission=[[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]],
    )
    credit = "Li Hang, Tongji xuexi fangfa, examples 10.2 and 10.3"
    return Example("boxes_and_balls", model, ["red", "white", "red"], credit)


def casino() -> Example:
    """300 rolls at a casino that swaps a fair die (F) for a loaded one (L). The even start is ours."""
    model = HMM(
        states=["F", "L"],
        symbols="123456",
        start=[0.5, 0.5],
        transition=[[0.95, 0.05], [0.1, 0.9]],
        emission=[[1 / 6] * 6, [0.1] * 5 + [0.5]],
    )
    credit = "Durbin, Eddy, Krogh and Mitchison, Biological Sequence Analysis (1998), p. 57"
    return Example("casino", model, _ROLLS, credit, true_states=list(_DICE))


def time_flies() -> Example:
    """Tag "time flies like an arrow", which has six readings."""
    model = HMM(
        states=["noun", "article", "verb", "adjective", "preposition"],
        symbols=["time", "flies", "like", "an", "arrow"],
        start=[0.6, 0.4, 0, 0, 0],
        transition=[
            [0.3, 0, 0.4, 0.1, 0.2],
            [0.7, 0, 0, 0.3, 0],
            [0.3, 0.2, 0.1, 0.2, 0.2],
            [0.5, 0.1, 0, 0.4, 0],
            [0.6, 0.3, 0, 0.1, 0],
        ],
        emission=[
            [0.6, 0.1, 0, 0, 0.3],
            [0, 0, 0, 1, 0],
            [0.1, 0.2, 0.7, 0, 0],
            [0, 0, 1, 0, 0],
            [0, 0, 1, 0, 0],
        ],
    )
    credit = "Kenji Kita, Kakuritsuteki gengo moderu (1999), ch. 4, as transcribed in syou6162/hmm-clj"
    return Example("time_flies", model, list(model.symbols), credit)


def ice_cream_with_stop() -> Example:
    """Guess each day's weather from a diary of ice creams eaten. This is Eisner's own model."""
    model = HMM(
        states=["Cold", "Hot"],
        symbols=[1, 2, 3],
        start=[0.5, 0.5],
        transition=[[0.8, 0.1], [0.1, 0.8]],
        emission=[[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]],
        stop=[0.1, 0.1],
    )
    credit = "Jason Eisner, An Interactive Spreadsheet for Teaching the Forward-Backward Algorithm (2002)"
    return Example("ice_cream_with_stop", model, _integers(_DIARY), credit)


def ice_cream() -> Example:
    """Eisner's diary and model, with the stop probabilities taken out and the rows renormalised."""
    eisner = ice_cream_with_stop()
    model = eisner.model.replace(transition=[[8 / 9, 1 / 9], [1 / 9, 8 / 9]], stop=None)
    return Example("ice_cream", model, eisner.observations, eisner.credit)


def earthquakes() -> Example:
    """Earthquakes of magnitude 7 or more each year, 1900 to 2006, and the start of the published EM trace."""
    model = HMM(
        states=["Calm", "Active"],
        start=[0.5, 0.5],
        transition=[[0.9, 0.1], [0.1, 0.9]],
        emission=Poisson(rates=[10, 30]),
    )
    credit = "US Geological Survey; model from Zucchini and MacDonald, Hidden Markov Models for Time Series"
    return Example("earthquakes", model, _integers(_EARTHQUAKES), credit, first_year=1900)


def nile() -> Example:
    """The Nile's yearly flow at Aswan, 1871 to 1970. The model is a rough start for EM, and is ours."""
    model = HMM(
        states=["High", "Low"],
        start=[0.5, 0.5],
        transition=[[0.9, 0.1], [0.1, 0.9]],
        emission=Gaussian(means=[1200, 700], variances=[40_000, 40_000]),
    )
    flow = [float(volume) for volume in _integers(_NILE)]
    return Example(
        "nile", model, flow, "Cobb (1978), as shipped in statsmodels; public domain", first_year=1871
    )


ALL: dict[str, Callable[[], Example]] = {
    example.__name__: example
    for example in (
        weather,
        fever,
        boxes_and_balls,
        casino,
        time_flies,
        ice_cream,
        ice_cream_with_stop,
        earthquakes,
        nile,
    )
}


def _integers(text: str) -> list[int]:
    return [int(word) for word in text.split()]


_DIARY = "2 3 3 2 3 2 3 2 2 3 1 3 3 1 1 1 2 1 1 1 3 1 2 1 1 1 2 3 3 2 3 2 2"
_ROLLS = (
    "3151162464466442453113216311641521336251445436316566265666666511664531326512456366646316366631623264"
    "5523626666662515163122255544166656656356432436413151346514635341112641462625335636616366646623253441"
    "3661661163252562462255265252266435353336233121625364414432335163243633665562466662632666612355245242"
)
_DICE = (
    "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFLLLLLLLLLLLLLLLLLLLLLFFFFFFFFFFFFLLLLLLLLLLLLLLLLFFFLLL"
    "LLLLLLLLLLLFFFFFFFFFFFFFFFFFLLLLLLLLLLLLLFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFLLLLLLLLLLFFFFFFFFFFFF"
    "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFLLLLLLLLLLLLLLLLLLLLLLFFFFFFFFFFF"
)
_EARTHQUAKES = (
    "13 14 8 10 16 26 32 27 18 32 36 24 22 23 22 18 25 21 21 14 8 11 14 23 18 17 19 20 22 19 13 26 13 14 "
    "22 24 21 22 26 21 23 24 27 41 31 27 35 26 28 36 39 21 17 22 17 19 15 34 10 15 22 18 15 20 15 22 19 "
    "16 30 27 29 23 20 16 21 21 25 16 18 15 18 14 10 15 8 15 6 11 8 7 18 16 13 12 13 20 15 16 12 18 15 16"
    " 13 15 16 11 11"
)
_NILE = (
    "1120 1160 963 1210 1160 1160 813 1230 1370 1140 995 935 1110 994 1020 960 1180 799 958 1140 1100 "
    "1210 1150 1250 1260 1220 1030 1100 774 840 874 694 940 833 701 916 692 1020 1050 969 831 726 456 824"
    " 702 1120 1100 832 764 821 768 845 864 862 698 845 744 796 1040 759 781 865 845 944 984 897 822 1010"
    " 771 676 649 846 812 742 801 1040 860 874 848 890 744 749 838 1050 918 986 797 923 975 815 1020 906 "
    "901 1170 912 746 919 718 714 740"
)
