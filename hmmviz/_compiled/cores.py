"""A second core. What it does is planned without regard to threads, so the bits stay the same."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from threading import Lock


def aside(task: Callable[[], object]) -> None:
    """Run a task on a thread of its own, where no interrupt can reach it."""
    with ThreadPoolExecutor(1) as pool:
        try:
            finish = pool.submit(task).result
        except RuntimeError:  # A browser's Python cannot start a thread.
            finish = task  # type: ignore[assignment]
        finish()


@cache
def _helper(process: int) -> tuple[ThreadPoolExecutor, Lock]:
    """A thread and its user's lock. It is kept, since a new one is often put on the caller's own core."""
    return ThreadPoolExecutor(1, "hmmviz"), Lock()


def on_both_cores(work: Callable[[], object]) -> None:
    """Call `work` here, and beside it on the second core if that is free. One call alone must do it all."""
    (pool, taken), other = _helper(os.getpid()), None
    if taken.acquire(blocking=False):
        with suppress(RuntimeError):  # With no threads, the lock stays taken.
            other = pool.submit(copy_context().run, work)
    try:
        work()
    finally:
        if other:
            try:
                if not other.cancel():
                    other.result()
            finally:
                taken.release()


class Turn:
    """The part of a task that waits for that part of the task `before` it, if there is one."""

    def __init__(self, before: "Turn | None" = None) -> None:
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
    waiting, turns = iter(sorted(range(len(depths)), key=depths.__getitem__)), list[Turn]()
    for depth in depths:
        turns.append(Turn(turns[-1] if depth else None))

    def work() -> None:
        try:
            for k in waiting:
                task(k, turns[k])
        except BaseException:  # The other thread must take no more, and must not wait for this one.
            list(waiting)
            for turn in turns:
                turn.__exit__()
            raise

    on_both_cores(work)
