"""A user's view, which has no catalogue of messages."""

from dataclasses import dataclass

import hmmviz as hv
from hmmviz.drawing import view as views
from hmmviz.explain.step import Step
from hmmviz.inference import Forward


def test_it_is_worded_by_its_own_names_and_leaves_the_built_in_view_working(monkeypatch):
    monkeypatch.setattr(views, "_REGISTERED", {})

    @dataclass(frozen=True, eq=False)
    class Surprise(views.View, draws=Forward, name="surprise"):
        base: str = "2.718"
        choices = {"base": ("2.718", "2")}  # noqa: RUF012

        def __len__(self):
            return 1

        def explain(self, step):
            return Step("A surprise.")

        def draw(self, canvas, step, before=None):
            canvas.text(100, 100, self.base)

    result = hv.forward(*hv.examples.weather())
    assert hv.Player(result).view.name == "trellis"
    own = hv.Player(result, view="surprise", language="ja").view
    (switch,) = own.controls(0)
    assert (own.heading, switch.label, switch.options) == ("surprise", "base", {"2.718": "2.718", "2": "2"})
