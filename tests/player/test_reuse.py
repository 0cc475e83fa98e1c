"""Frames share cached texts, outlines and formulas. None may show what an earlier frame had."""

import json
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from cases import DIARY, WEATHER
from matplotlib.patches import PathPatch
from subjects import session

import hmmviz as hv
from hmmviz.drawing.view import Control
from hmmviz.player.frames import Room
from hmmviz.views.trellis.view import ForwardView

ACTIONS = [
    ("entry", ["transition", 0, 0, "0.25"]),
    ("language", "ja"),
    ("rename", ["states", 0, "直径"]),
    ("language", "zh"),
    ("entry", ["emission", 1, 0, "0"]),
    ("entry", ["emission", 1, 0, "-0.0"]),
    ("notation", "rabiner"),
    ("rename", ["states", 0, "1"]),
    ("rename", ["states", 0, "1.0"]),
    ("rename", ["symbols", 0, "<b>&"]),
    ("observations", "Shop ? Clean Shop"),
    ("language", "en"),
    ("add", ["states"]),
    ("entry", ["start", 0, 0, "1"]),
    ("remove", ["states", 1]),
    ("undo", None),
    ("reset", None),
]


def forget():
    """Empty every bounded cache of the package. The others hold files and tables that never change."""
    for name, module in list(sys.modules.items()):
        for each in vars(module).values() if name.startswith("hmmviz.") else ():
            if hasattr(each, "cache_parameters") and each.cache_parameters()["maxsize"]:
                each.cache_clear()


def states(subject, options, layout, between):
    player = session(subject, -2, **options)
    player.room = Room(layout)
    for name, value in ACTIONS:
        between()
        yield json.dumps(player.act(name, value)[0])


@pytest.mark.parametrize("layout", ["projector", "phone"])
@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (hv.forward, {}),
        (hv.forward, {"view": "filter"}),
        (hv.viterbi, {"whole": True, "first": 0}),
        (hv.backward, {"scale": "log", "notation": {"backward": "B_i(t)"}}),
        (hv.posterior, {"view": "xi"}),
        (hv.paths, {}),
    ],
)
def test_a_frame_is_the_same_with_warm_caches_as_with_none(algorithm, options, layout):
    subject = algorithm(WEATHER, DIARY)
    warm = list(states(subject, options, layout, lambda: None))
    assert warm == list(states(subject, options, layout, forget))


def test_labels_that_are_equal_but_read_differently_are_told_apart():
    def drawn(states):
        model = hv.HMM(states=states, start=[0.5, 0.5], transition=np.eye(2), emission=np.eye(2))
        return json.dumps(session(hv.forward(model, [0, 0]), 2).frame(2))

    warm = [drawn(states) for states in ([0, 1], [0.0, 1.0], [-0.0, 1.0])]
    assert len(set(warm)) == 3
    forget()
    assert drawn([-0.0, 1.0]) == warm[-1]


def test_changing_a_figure_changes_no_later_one():
    def outlines():
        return [each.get_path().vertices for each in hv.plot(hv.forward(WEATHER, DIARY)).findobj(PathPatch)]

    expected = [vertices.tolist() for vertices in outlines()]
    for vertices in outlines():
        vertices += 50
    assert expected and [vertices.tolist() for vertices in outlines()] == expected


def test_a_state_that_holds_infinity_can_be_parsed_by_a_browser():
    @dataclass(frozen=True, eq=False, kw_only=True)
    class Unbounded(ForwardView, name="trellis"):
        def controls(self, step):
            return [Control("button", "limit", "No limit", np.inf)]

    state = json.loads(hv.Player(Unbounded(hv.forward(WEATHER, DIARY)))._state, parse_constant=pytest.fail)
    assert state["frames"][0]["controls"][0]["value"] == "Infinity"
