"""The player as a notebook widget."""

import base64
import json
import threading
import time
from typing import Any

import anywidget
import traitlets

from hmmviz.drawing import fonts
from hmmviz.drawing.view import View, view_of
from hmmviz.explain.voice import Complaint
from hmmviz.export import html, pictures
from hmmviz.export.saving import MOST_FRAMES, SUFFIXES, rendered
from hmmviz.inference import ImpossibleSequence
from hmmviz.model import HMM
from hmmviz.model.document import to_json
from hmmviz.player.frames import Json, stylesheet, widget_script
from hmmviz.player.session import Session
from hmmviz.widgets.keeping import Cell, Keeper
from hmmviz.widgets.output import Displayed, building_site

# Fetching ahead hands back after this long, so that a click never waits behind it.
_BATCH_SECONDS = 0.03
MOST_SITE_FRAMES = 150


class Player(Displayed, anywidget.AnyWidget):
    """A view of `x` to step through and edit. `show` makes one and displays it."""

    _esm = widget_script()
    _css = stylesheet()
    _state = traitlets.Dict().tag(sync=True)
    _font = traitlets.Unicode().tag(sync=True)
    _home = traitlets.Dict().tag(sync=True)
    _offers: traitlets.List[Json] = traitlets.List().tag(sync=True)

    def __init__(self, x: object, step: int | None = None, **options: Any) -> None:
        view = view_of(x, **options)
        self._session = Session(view, view.index(step, default=0))
        self._still_step = view.index(step, default=view.poster)
        self._glyphs: set[str] = set()
        # JupyterLab delivers the player's messages on a thread of their own, also while a cell runs.
        self._lock = threading.RLock()
        state = self._session.state()
        self._keeper = Keeper(view, self._offer)
        super().__init__(_state=self._with_formats(state), _font=self._font_for(self._with_formats(state)))
        self.on_msg(self._receive)

    @property
    def view(self) -> View:
        """The view as it stands, after all edits and switches. `plot` and `save` take it."""
        return self._session.view

    @property
    def result(self) -> Any:
        """The model, result or run on show."""
        return self.view.result

    @property
    def model(self) -> HMM | None:
        """The model, with the edits made in the player."""
        return self.view.model

    @property
    def observations(self) -> list[Any] | None:
        """The observations, with the edits made in the player."""
        return None if self.view.observations is None else list(self.view.observations)

    @property
    def step(self) -> int:
        """The step on show, as a Python index. Set it to move the player."""
        return self._session.step

    @step.setter
    def step(self, step: int) -> None:
        with self._lock:
            self._session.step = self.view.index(step)
            self._publish(self._session.state() | {"moved": time.monotonic()})

    def _ipython_display_(self) -> None:
        """The first cell to display a player keeps its work."""
        if self._keeper.cell.id is None:
            self._keeper.join(Cell.running())
            self._home = {"cell": self._keeper.cell.id, "player": self._keeper.id, "widget": self.model_id}
        super()._ipython_display_()

    def _receive(self, _widget: object, message: Json, _buffers: object) -> None:
        reply: Json = {"id": message["id"]}
        buffers: list[bytes] = []
        with self._lock:
            try:
                reply |= self._answer(message, buffers)
            except (Exception, KeyboardInterrupt) as error:  # the front end waits for a reply, come what may
                reply["error"] = self._reason(error)
            self.send(reply, buffers)

    def _answer(self, message: Json, buffers: list[bytes]) -> Json:
        session, view = self._session, self.view
        if message["kind"] == "still":
            return {"still": self._stand_in()}
        session.step = min(message["step"], len(view) - 1)
        if message["kind"] == "act":
            return self._act(message["name"], message["value"], message.get("gesture"), message.get("seen"))
        if message["kind"] == "sync":  # The connection is back, and replies may have been lost.
            self._publish(session.state())
            self.send_state(["_state", "_font", "_offers"])
            return {"kept": self._kept()} if self._keeper.record else {}
        if message["kind"] == "save":
            buffers.append(self._file(message["suffix"], message["first"], message["last"]))
            return {
                "name": f"hmmviz-{'model' if message['suffix'] == '.json' else view.name}{message['suffix']}"
            }
        frames, deadline = [], time.monotonic() + _BATCH_SECONDS
        for step in message["steps"]:
            frames.append(session.frame(step))
            if time.monotonic() > deadline:
                break
        self._font = self._font_for(frames)
        return {"version": session.version, "frames": frames}

    def _act(self, name: str, value: Any, gesture: object, seen: int | None) -> Json:
        keeper, offers, notice = self._keeper, self._keeper.offers, ""
        if name in ("restore", "discard") and not keeper.has(value):  # the second click of two
            return {}
        if name == "restore":
            state = self._restore(value)
        elif name == "discard":
            keeper.drop(value)
            state = self._session.state()
        else:
            restored = self._session.restored
            state, notice = self._session.act(name, value, gesture, seen)
            if name == "undo" and restored:  # There is no Redo, so the work goes back on offer.
                keeper.shelve()
        self._publish(state)  # first, so that the picture does not wait for the rest
        try:
            changed = keeper.cell.id is not None and keeper.keep(self._session.work())
        except ValueError as error:
            return {"notice": self.view.voice("kept.not_kept", reason=self._reason(error))}
        return {"notice": notice} | ({"kept": self._kept()} if changed or keeper.offers != offers else {})

    def _restore(self, key: str) -> Json:
        work = self._keeper.offered(key)
        try:
            state, _ = self._session.act("restore", work)
        except (LookupError, TypeError, AttributeError, AssertionError):
            raise Complaint("kept.damaged") from None
        self._keeper.drop(key)
        self._keeper.shelve()
        return state

    def _kept(self) -> Json:
        """The orders for the notebook, and what it shows of this player until a new still is drawn."""
        return self._keeper.orders() | {"standIn": {"text/plain": f"{self.view.heading}\n{self._caption}"}}

    def _offer(self) -> None:
        with self._lock, self.hold_sync():
            offers = self._keeper.described(self.view.voice)
            self._font, self._offers = self._font_for(offers), offers

    def _file(self, suffix: str, first: int | None, last: int | None) -> bytes:
        view = self.view
        if suffix == ".json" and view.model is not None:
            return to_json(view.model).encode()
        if suffix in (".svg", ".png"):
            return rendered(view, suffix, self.step, None)
        return rendered(
            view, suffix, None, slice(max(int(first or 1), 1) - 1, max(int(last or len(view)), 0))
        )

    def _reason(self, error: BaseException) -> str:
        if isinstance(error, Complaint):
            return self.view.voice(error.key, **error.values)
        if isinstance(error, ImpossibleSequence):
            return self.view.voice("error.impossible", t=error.step + 1)
        return str(error) if isinstance(error, ValueError) else repr(error)

    def _with_formats(self, state: Json) -> Json:
        view = self.view
        formats = [suffix for suffix in SUFFIXES if suffix != ".json" or view.model is not None]
        named = [(suffix, view.voice(f"format{suffix}")) for suffix in formats]
        return state | {"formats": named, "mostFrames": MOST_FRAMES}

    def _publish(self, state: Json) -> None:
        state = self._with_formats(state)
        with self.hold_sync():
            self._font, self._state = self._font_for(state), state
            self._offer()

    def _font_for(self, content: object) -> str:
        """The embedded font, grown by any characters of `content` that it lacks."""
        new = fonts.scarce(json.dumps(content, ensure_ascii=False)) - self._glyphs
        self._glyphs |= new
        return fonts.subset(self._glyphs) if new else self._font

    @property
    def _poster(self) -> int:
        """The step of the still picture: a telling one, until the user has chosen another."""
        return self._still_step if self._session.version == 0 else self.step

    @property
    def _caption(self) -> str:
        """How to bring the still to life."""
        keeper = self._keeper
        return self.view.voice(
            f"still.{'edited' if keeper.record else 'offered' if keeper.offers else 'plain'}"
        )

    def __repr__(self) -> str:
        return f"{self.view.heading} ({self.view.counter(self._poster)})\n{self.view.explain(self._poster)}"

    def _stand_in(self) -> dict[str, str]:
        view = self.view
        if building_site():
            page = html.fragment(view.offline(), _site_steps(len(view), self.step), self.step)
            return {"text/plain": repr(self), "text/html": page}
        return {
            "text/plain": repr(self),
            "image/png": base64.b64encode(pictures.still(view, self._poster, self._caption)).decode(),
        }


def _site_steps(count: int, start: int) -> list[int]:
    """Every step of a short view. Of a long one: the ends, the steps around `start`, and an even spread."""
    if count <= MOST_SITE_FRAMES:
        return list(range(count))
    third = MOST_SITE_FRAMES // 3
    near = range(max(0, start - third // 4), min(count, start + third))
    return sorted({*near, *range(0, count, -(-count // third)), count - 1})


def show(x: object, step: int | None = None, **options: Any) -> Player:
    """Display the interactive player for a model, result or run, and return it.

    It opens at `step`, a Python index. Every view takes `language=` ("en", "zh", "ja"), `notation=`
    ("lecture", "rabiner"), `title=` and `tables=`; `view=` chooses among the views of `x`.
    """
    player = Player(x, step, **options)
    player._ipython_display_()
    return player
