"""What a player needs from the place where it runs. That is Jupyter, unless `use` has named another host."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hmmviz.drawing.view import View
    from hmmviz.player.live import LivePlayer


class Saver(NamedTuple):
    """The files that a host can make. `render(view, suffix, step, steps, bare)` gives the content of one."""

    suffixes: Sequence[str]
    most_frames: int
    render: Callable[["View", str, int | None, slice | None, bool], bytes]


class Host(NamedTuple):
    """`display(view, step)` makes a player, puts it before the reader, and returns it."""

    display: Callable[["View", int | None], "LivePlayer"]
    saver: Saver


_host: Host | None = None


def use(host: Host | None) -> None:
    """Send every later player and verdict to this host. None stands for Jupyter."""
    global _host
    _host = host


def current() -> Host:
    """The host in use. Jupyter's packages are imported only if it is Jupyter."""
    return _host or resolve_name("hmmviz.widgets.player:JUPYTER")
