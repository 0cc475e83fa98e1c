"""What `hmmviz lab` passes from a kernel to the browser."""

import asyncio
import json

import pytest
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

from hmmviz.cli import connection


@pytest.fixture
def passed(monkeypatch):
    """What has reached the browser: each status by its state, and any other message as "reply"."""
    found = []
    monkeypatch.setattr(
        ZMQChannelsWebsocketConnection,
        "handle_outgoing_message",
        lambda _self, _stream, parts: found.append(json.loads(parts[-1]).get("execution_state", "reply")),
    )
    return found


def sender(request_type):
    """A function that sends the kernel's messages in answer to one request."""
    session = Session()
    line, request = connection.PromptConnection(session=session), session.msg(request_type)
    return lambda kind, **content: line.handle_outgoing_message(
        "iopub", session.serialize(session.msg(kind, content, request))
    )


@pytest.mark.parametrize(
    ("request_type", "lasts", "expected"),
    [
        ("comm_msg", False, ["reply", "idle"]),
        ("comm_msg", True, ["busy", "reply", "idle"]),
        ("execute_request", False, ["busy", "reply", "idle"]),
    ],
)
def test_only_a_widgets_brief_busy_signal_is_dropped(request_type, lasts, expected, passed, monkeypatch):
    monkeypatch.setattr(connection, "_BRIEF_SECONDS", 0)
    send = sender(request_type)

    async def answer():
        send("status", execution_state="busy")
        if lasts:
            await asyncio.sleep(0.01)
        send("comm_msg")
        send("status", execution_state="idle")
        await asyncio.sleep(0.01)

    asyncio.run(answer())
    assert passed == expected


@pytest.mark.parametrize("followed", [False, True])
def test_the_idle_signal_waits_for_a_players_frame_but_keeps_its_place(followed, passed, monkeypatch):
    monkeypatch.setattr(connection, "_FRAME_SECONDS", 0)
    send = sender("comm_msg")

    async def answer():
        send("comm_msg", data={"state": {"_reply": {}}})
        send("status", execution_state="idle")
        assert passed == ["reply"]
        if followed:
            send("comm_msg")
        await asyncio.sleep(0.01)

    asyncio.run(answer())
    assert passed == ["reply", "idle"] + ["reply"] * followed
