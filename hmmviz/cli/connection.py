"""The line between the browser and a kernel, as `hmmviz lab` serves it."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. By default TCP holds a frame for 40 ms behind the kernel's "busy"."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
