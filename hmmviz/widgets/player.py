"""The player as a notebook widget, and Jupyter as the host of players."""

import base64
import json
import uuid
from typing import Any

import anywidget
import traitlets

from hmmviz.drawing import fonts
from hmmviz.drawing.view import View, view_of
from hmmviz.export import html, pictures
from hmmviz.export.saving import MOST_FRAMES, SUFFIXES, rendered
from hmmviz.export.worker import SITE_PLAYER
from hmmviz.player.frames import Json, stylesheet, widget_script
from hmmviz.player.host import Host, Saver
from hmmviz.player.live import LivePlayer
from hmmviz.widgets.output import Displayed, building_site, running_cell

MOST_SITE_FRAMES = 150


class Player(Displayed, LivePlayer, anywidget.AnyWidget):
    """A view of `x` to step through and edit. `show` makes one and displays it."""

    _esm = widget_script()
    _css = stylesheet()
    # The state is JSON. As bytes, it passes through Jupyter without being searched, signed or compared.
    _state = traitlets.Bytes().tag(sync=True)
    _reply = traitlets.Dict().tag(sync=True)  # An action's reply travels in one message with its new state.
    _font = traitlets.Unicode().tag(sync=True)
    _id = traitlets.Unicode().tag(sync=True)
    _home = traitlets.Dict().tag(sync=True)
    _offers: traitlets.List[Json] = traitlets.List().tag(sync=True)

    def __init__(self, x: object, step: int | None = None, **options: Any) -> None:
        view = x if isinstance(x, View) and not options else view_of(x, **options)
        self._still_step = view.index(step, default=view.poster)
        self._glyphs: set[str] = set()
        LivePlayer.__init__(self, view, step, self._set_traits, JUPYTER.saver)
        self._id = uuid.uuid4().hex  # The front end needs it in the first state, since updates can be lost.
        anywidget.AnyWidget.__init__(self, model_id=self._id)
        self.on_msg(self._receive)

    def _ipython_display_(self) -> None:
        """The first cell to display a player keeps its work."""
        if self.keeper.cell.id is None:
            self.keeper.join(running_cell())
            self._home = {"cell": self.keeper.cell.id, "player": self.keeper.id, "widget": self.model_id}
        super()._ipython_display_()

    def _receive(self, _widget: object, request: Json, _buffers: object) -> None:
        with self._lock, self.hold_sync():
            reply = self.answer(request)
            if request["kind"] == "sync":  # Traits are otherwise sent only when they change.
                self.send_state(["_home", "_state", "_font", "_offers"])
            if "kept" in reply:  # The notebook shows this text until a new still is drawn.
                reply["kept"]["standIn"] = {"text/plain": f"{self.view.heading}\n{self._caption}"}
            if request["kind"] == "act":
                self._reply = reply
                return
            self._embed_font(_json(reply.get("frames")))
        buffers = [reply.pop("file")] if "file" in reply else []
        self.send(reply, buffers)  # It follows any change to the font.

    _REQUESTS = LivePlayer._REQUESTS | {"still": lambda self, _request: {"still": self._stand_in()}}

    def _set_traits(self, changes: Json) -> None:
        with self.hold_sync():
            if "state" in changes:
                self._embed_font(text := _json(changes["state"]))
                self._state = text.encode(errors="backslashreplace")
            if changes["offers"] != self._offers:
                self._embed_font(_json(changes["offers"]))
                self._offers = changes["offers"]

    def _embed_font(self, text: str) -> None:
        """Grow the embedded font by any characters of `text` that it lacks."""
        if new := fonts.scarce(text) - self._glyphs:
            self._glyphs |= new
            self._font = fonts.subset(self._glyphs)

    @property
    def _poster(self) -> int:
        """The step of the still picture: the view's choice, until the user has acted."""
        return self._still_step if self._session.version == 0 else self.step

    @property
    def _caption(self) -> str:
        """How to bring the still to life."""
        kind = "edited" if self.keeper.record else "offered" if self.keeper.offers else "plain"
        return self.view.say(f"still.{kind}")

    def __repr__(self) -> str:
        return f"{self.view.heading} ({self.view.counter(self._poster)})\n{self.view.explain(self._poster)}"

    def _stand_in(self) -> Json:
        view = self.view
        if building_site():
            state = html.state(view.offline(), _site_steps(len(view), self.step), self.step)
            text = _json(state)
            player = {
                "view": view.name,
                "frames": html.packed(text),
                "characters": "".join(fonts.scarce(text)),
            }
            return {"text/plain": repr(self), SITE_PLAYER: player}
        still = pictures.still(view, self._poster, self._caption)
        return {"text/plain": repr(self), "image/png": base64.b64encode(still).decode()}


def _json(content: object) -> str:
    """JSON that a browser can parse. It has no NaN or infinity, so those are sent as text."""
    try:
        return json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except ValueError:
        return _json(json.loads(json.dumps(content), parse_constant=str))


def _site_steps(count: int, start: int) -> list[int]:
    """Every step of a short view. Of a long one: the ends, the steps around `start`, and an even spread."""
    if count <= MOST_SITE_FRAMES:
        return list(range(count))
    third = MOST_SITE_FRAMES // 3
    near = range(max(0, start - third // 4), min(count, start + third))
    return sorted({*near, *range(0, count, -(-count // third)), count - 1})


def _display(view: View, step: int | None) -> Player:
    player = Player(view, step)
    player._ipython_display_()
    return player


JUPYTER = Host(_display, Saver(SUFFIXES, MOST_FRAMES, rendered))
