"""A second core. What it does is planned without regard to threads, so the bits stay the same."""

import _thread
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from threading import Event, Lock

Turn = AbstractContextManager[None]
"""The part of a task that must follow that part of the task before it."""


def side_by_side(there: Callable[[], object], here: Callable[[], object] = lambda: None) -> None:
    """Run one task on another thread and one on this. Where there are no threads, they take turns."""
    running, errors = Lock(), list[BaseException]()

    def run() -> None:
        try:
            there()
        except BaseException as error:
            errors.append(error)
        finally:
            running.release()

    running.acquire()
    try:
        _thread.start_new_thread(copy_context().run, (run,))  # A `Thread` would make us wait for its start.
    except RuntimeError:  # A browser's Python cannot start a thread.
        run()
    try:
        here()
    finally:
        running.acquire()
    if errors:
        raise errors.pop()


def relay(task: Callable[[int, Turn], None], depths: Sequence[int]) -> None:
    """Call `task(k, turn)` for each k, on two cores. Task k's turn comes after the `depths[k]` before it."""
    waiting, passed = iter(sorted(range(len(depths)), key=depths.__getitem__)), [Event() for _ in depths]

    @contextmanager
    def turn(k: int) -> Iterator[None]:
        if depths[k]:
            passed[k - 1].wait()
        yield
        passed[k].set()

    def work() -> None:
        try:
            for k in waiting:
                task(k, turn(k))
        except BaseException:  # The other thread must take no more, and must not wait for this one.
            list(waiting)
            for each in passed:
                each.set()
            raise

    side_by_side(work, work)
