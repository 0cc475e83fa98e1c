"""A live player: the Python end of the conversation with the front end, in any host."""

import threading
import time
from collections.abc import Callable
from typing import Any, ClassVar

from hmmviz.drawing.view import View, view_of
from hmmviz.explain.wording import InputError
from hmmviz.inference import ImpossibleSequence
from hmmviz.model import HMM
from hmmviz.model.tabular import has_table
from hmmviz.player import host
from hmmviz.player.frames import Json, Room
from hmmviz.player.keeping import Keeper
from hmmviz.player.session import Session

# A batch of frames ends after this long, so that a click never waits behind it.
_BATCH_SECONDS = 0.03


class LivePlayer:
    """The host passes each request of the front end to `answer`, and sends the reply back.

    The player calls `update` when the front end must show a new "state", or new "offers" of saved work.
    """

    def __init__(
        self, view: View, step: int | None, update: Callable[[Json], None], saver: host.Saver
    ) -> None:
        self._session = Session(view, view.index(step, default=0))
        self._update, self._saver = update, saver
        # JupyterLab delivers requests on a thread of their own, even while a cell runs.
        self._lock = threading.RLock()
        self.keeper = Keeper(view, self._publish_offers)
        self._publish(self._session.state())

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

    def answer(self, request: Json) -> Json:
        """The reply to a request. It is JSON, except for the bytes of a saved "file"."""
        with self._lock:
            try:
                self._session.step = min(request.get("step", self.step), len(self.view) - 1)
                if "layout" in request:
                    self._session.room = Room(request["layout"], request.get("panel"))
                reply = self._REQUESTS[request["kind"]](self, request)
            except (Exception, KeyboardInterrupt) as error:  # The front end waits until it has a reply.
                reply = {"error": self._reason(error)}
        return reply | {"id": request["id"]}

    def _draw_frames(self, request: Json) -> Json:
        frames, deadline = [], time.monotonic() + _BATCH_SECONDS
        for step in request["steps"]:
            frames.append(self._session.frame(step))
            if time.monotonic() > deadline:
                break
        return {"version": self._session.version, "frames": frames}

    def _act(self, request: Json) -> Json:
        session, keeper, offers = self._session, self.keeper, self.keeper.offers
        name, value, notice = request["name"], request["value"], ""
        if name in ("restore", "discard") and not keeper.has(value):  # the second half of a double click
            return {}
        if name == "restore":
            state, _ = session.act(name, keeper.offered(value))
            keeper.drop(value)
            keeper.shelve()
        elif name == "discard":
            keeper.drop(value)
            state = session.state()
        else:
            loses_work = session.cannot_undo(name)
            state, notice = session.act(name, value, request.get("gesture"), request.get("seen"))
            if loses_work:
                keeper.shelve()
        self._publish(state)  # This comes first, so that the edit shows even if the work cannot be kept.
        try:
            changed = keeper.cell.id is not None and keeper.keep(session.work())
        except ValueError as error:
            return {"notice": self.view.say("kept.not_kept", reason=self._reason(error))}
        return {"notice": notice} | ({"kept": keeper.orders()} if changed or keeper.offers != offers else {})

    def _save(self, request: Json) -> Json:
        view, suffix = self.view, request["suffix"]
        if suffix in (".svg", ".png"):
            step, steps = self.step, None
        else:
            first, last = int(request["first"] or 1), int(request["last"] or len(view))
            step, steps = None, slice(max(first - 1, 0), max(last, 0))
        name = f"hmmviz-{'model' if suffix == '.json' else view.name}{suffix}"
        return {"name": name, "file": self._saver.render(view, suffix, step, steps, False)}

    def _sync(self, _request: Json) -> Json:
        """Say everything again, because the connection is back and replies may have been lost."""
        self._publish(self._session.state())
        return {"kept": self.keeper.orders()} if self.keeper.record else {}

    _REQUESTS: ClassVar = {"frames": _draw_frames, "act": _act, "save": _save, "sync": _sync}

    def _reason(self, error: BaseException) -> str:
        if isinstance(error, InputError):
            return self.view.say(error.key, **error.values)
        if isinstance(error, ImpossibleSequence):
            return self.view.say("error.impossible", t=self.view.say.time(error.step))
        return str(error) if isinstance(error, ValueError) else repr(error)

    def _publish(self, state: Json) -> None:
        say, saver = self.view.say, self._saver
        lacking = {".json": self.model is None, ".csv": not has_table(self.result)}
        suffixes = [suffix for suffix in saver.suffixes if not lacking.get(suffix)]
        formats = [(suffix, say(f"format{suffix}")) for suffix in suffixes]
        state = state | {"formats": formats, "mostFrames": saver.most_frames}
        self._update({"state": state, "offers": self.keeper.described(say)})

    def _publish_offers(self) -> None:
        with self._lock:
            self._update({"offers": self.keeper.described(self.view.say)})


def show(x: object, step: int | None = None, **options: Any) -> LivePlayer:
    """Display the interactive player for a model, result or run, and return it.

    It opens at `step`, a Python index. Every view takes `language=` ("en", "zh", "ja"), `notation=`
    ("lecture", "rabiner", "jurafsky", "durbin", "russell", "bishop" or a dict), `first=` (the number of the
    first time), `title=` and `tables=`; `view=` chooses among the views of `x`.
    """
    return host.current().display(view_of(x, **options), step)
