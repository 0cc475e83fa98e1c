"""A second core. What it does is planned without regard to threads, so the bits stay the same."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TypeVar

T = TypeVar("T")


def aside(task: Callable[[], object]) -> None:
    """Run a task on a thread of its own, where no interrupt can reach it."""
    with ThreadPoolExecutor(1) as pool:
        try:
            finish = pool.submit(task).result
        except RuntimeError:  # A browser's Python cannot start a thread.
            finish = task  # type: ignore[assignment]
        finish()


class _Helper:
    """A thread that is kept, since a new one is often put on the caller's own core."""

    def __init__(self) -> None:
        self.tasks, self.hired = SimpleQueue[Callable[[], object]](), Lock()
        self.hired.acquire()

    def start(self) -> None:
        with suppress(RuntimeError):  # Where no thread can start, the helper is never free.
            Thread(target=self._serve, name="hmmviz", daemon=True).start()
            self.hired.release()

    def _serve(self) -> None:
        while True:
            self.tasks.get()()


_helpers: dict[int, _Helper] = {}  # By process, since a forked one does not inherit threads.


def _helper_of(process: int) -> _Helper:
    # Several threads may ask at once, and only one of them can set the default.
    if process not in _helpers and _helpers.setdefault(process, new := _Helper()) is new:
        new.start()
    return _helpers[process]


def on_both_cores(work: Callable[[], object]) -> None:
    """Call `work` here, and beside it on the second core if that is free. One call alone must do it all."""
    helper, helping, errors = _helper_of(os.getpid()), Lock(), []

    def help_out() -> None:
        try:
            if helping.acquire(blocking=False):  # Otherwise the caller has finished alone.
                work()
        except BaseException as error:
            errors.append(error)
        finally:
            helper.hired.release()
            helping.release()

    if helper.hired.acquire(blocking=False):
        helper.tasks.put(partial(copy_context().run, help_out))
    try:
        work()
    finally:
        helping.acquire()
    if errors:
        raise errors.pop()


Turn = AbstractContextManager[None]
"""The part of a task that waits for that part of the task before it."""

ALONE: Turn = nullcontext()


class _Turn(Turn):
    def __init__(self, before: "_Turn | None") -> None:
        self.before, self.ahead = before, Lock()
        self.ahead.acquire()

    def __enter__(self) -> None:
        if self.before:
            self.before.ahead.acquire()

    def __exit__(self, *error: object) -> None:
        with suppress(RuntimeError):  # It may have been given up already.
            self.ahead.release()


def relay(task: Callable[[int, Turn], None], depths: Sequence[int]) -> None:
    """Call `task(k, turn)` for each k, on two cores. Task k's turn comes after the `depths[k]` before it."""
    waiting = iter(sorted(range(len(depths)), key=depths.__getitem__))
    turns: list[_Turn] = []
    for depth in depths if any(depths) else ():
        turns.append(_Turn(turns[-1] if depth else None))

    def work() -> None:
        try:
            for k in waiting:
                task(k, turns[k] if turns else ALONE)
        except BaseException:  # The other thread must take no more, and must not wait for this one.
            list(waiting)
            for turn in turns:
                turn.__exit__()
            raise

    on_both_cores(work)


def side_by_side(*jobs: Callable[[], T]) -> list[T]:
    """The results of independent jobs, which two cores share."""
    found: dict[int, T] = {}
    relay(lambda k, turn: found.update({k: jobs[k]()}), [0] * len(jobs))
    return [found[k] for k in range(len(jobs))]
