"""The line between the browser and a kernel, as `hmmviz lab` serves it."""

import asyncio
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

_BRIEF_SECONDS = 0.2
_FRAME_SECONDS = 0.02


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Lets a widget's reply reach the screen with nothing in its way."""

    _replied = False  # Whether the last message was a player's reply to an action.
    _idle: Callable[[], None] | None = None  # This passes on the status that followed it.

    def connect(self) -> Any:
        """Send each message at once. By default TCP can hold one for 40 ms behind the last."""
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    @cached_property
    def _held(self) -> dict[str, asyncio.TimerHandle]:
        """The timers that will say that the kernel is busy, by the id of the request."""
        return {}

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        """Say that a widget keeps the kernel busy only if that lasts, and idle only after a player's frame.

        JupyterLab takes longer to redraw its signs of a busy kernel than a player takes to answer.
        """
        self._release()
        forward, unpack = partial(super().handle_outgoing_message, stream, outgoing_msg), self.session.unpack
        parts: list[Any] = self.session.feed_identities(outgoing_msg)[1]
        _signature, header, parent, _metadata, content, *_ = parts
        follows_reply, self._replied = self._replied, b'"_reply"' in content
        if (
            unpack(header)["msg_type"] == "status"
            and (request := unpack(parent)).get("msg_type") == "comm_msg"
        ):
            later = asyncio.get_running_loop().call_later
            if timer := self._held.pop(request["msg_id"], None):
                timer.cancel()
            if unpack(content)["execution_state"] == "busy":
                self._held[request["msg_id"]] = later(_BRIEF_SECONDS, forward)
                return
            if follows_reply:
                self._idle = forward
                later(_FRAME_SECONDS, self._release)
                return
        forward()

    def _release(self) -> None:
        idle, self._idle = self._idle, None
        if idle:
            idle()
