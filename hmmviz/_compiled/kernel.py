"""When to compile. Both ways of running a loop give the same bits, so the choice never shows in a result."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from hmmviz._compiled.arrows import Arrows, Transitions
from hmmviz._compiled.cores import aside
from hmmviz._compiled.rows import WIDEST
from hmmviz.arrays import Array

SECONDS_PER_STEP = 1e-5  # Roughly, for an uncompiled loop,
SECONDS_PER_TERM = 2e-9  # and this much more for each of a step's N² terms.
PATIENCE = 0.5  # Seconds of uncompiled work that are worth a wait for the compiler.
LONG = 2_000  # Steps. No textbook example is this long.

_compiling = threading.Lock()
_repeats = ContextVar("repeats", default=1)

WORDS = 160  # The most that a `Call` may hold.


class Call(NamedTuple):
    """A compiled loop with its arguments, which other machine code can `call`."""

    words: list[int]
    """The address of the machine code, and then the arguments as it takes them."""
    arguments: tuple[Any, ...]
    """The words hold only addresses, so the arrays live as long as the call does."""


def as_program(calls: Sequence[Call]) -> Array:
    """A row of words for each call. Its caller need know no types, and so is quick to compile."""
    program = np.zeros((len(calls), WORDS), np.int64)
    for row, each in zip(program, calls, strict=True):
        row[: len(each.words)] = each.words
    return program


def call(program: Array, row: int) -> None:
    raise NotImplementedError("Only machine code can call by address.")


def _words(argument: Any) -> tuple[int, ...]:
    """An integer, or numba's fields for an array that it does not own."""
    if not isinstance(argument, np.ndarray):
        return (int(argument),)
    return 0, 0, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides


@contextmanager
def repeated(times: int) -> Iterator[None]:
    """Announce that each loop which this thread calls meanwhile will be called about this often."""
    token = _repeats.set(times)
    try:
        yield
    finally:
        _repeats.reset(token)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes so many objects that the collector would keep going through all the user's."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@cache
def _has_compiler() -> bool:
    try:  # Interrupts go to the main thread. One inside numba would break it until a restart.
        aside(lambda: import_module("hmmviz._compiled.compiler"))
    except ImportError:  # A browser's Python has no numba.
        return False
    return True


class Kernel:
    """A loop for rows of one length, which compiles itself when that will save time.

    That is when one call would take long, when a second long sequence arrives, or when short calls come so
    thick and fast that they add up. Idle time forgives them, so editing a small model never compiles.
    """

    is_any_wanted = False

    def __init__(self, loop: "Loop", width: int) -> None:
        self.loop, self.width = loop, width
        self.machine_code: Callable[..., Any] | None = None
        self.addresses: dict[tuple[Any, ...], int] = {}  # By the kinds of arguments that were checked.
        self.wanted = False
        self.long_calls = 0
        self.busy = 0.0
        self.idle_since = 0.0

    def expect(self, steps: float) -> None:
        self.busy = max(0.0, self.busy - (time.perf_counter() - self.idle_since) / 4)
        self.idle_since = time.perf_counter()
        self.long_calls += steps >= LONG
        seconds = _repeats.get() * steps * (SECONDS_PER_STEP + SECONDS_PER_TERM * self.width**2)
        self.wanted |= self.long_calls > 1 or self.busy + seconds >= PATIENCE
        Kernel.is_any_wanted |= self.wanted

    @property
    def will_compile(self) -> bool:
        return self.wanted and self.width <= WIDEST and _has_compiler()

    def _compile(self, example: tuple[Any, ...]) -> None:
        from hmmviz._compiled import compiler

        with _compiling, _without_collecting():
            if self.machine_code:
                return
            loop, layout = self.loop, compiler.Layout.of(self.width, self.width <= self.loop.narrow)
            if loop.writes:
                self.machine_code = compiler.compile_loop(loop.source, loop.writes, layout, example)
            else:
                self.machine_code = compiler.compile_recursion(loop.source, layout, example)

    def prepare(self, arguments: tuple[Any, ...]) -> None:
        if not self.machine_code and self.will_compile:
            aside(lambda: self._compile(arguments))

    def __call__(self, *arguments: Any) -> Any:
        self.prepare(arguments)
        if self.machine_code:
            return self.machine_code(*arguments)
        began = time.perf_counter()
        with np.errstate(all="ignore"):
            result = self.loop.source(*arguments)
        self.idle_since = time.perf_counter()
        self.busy += self.idle_since - began
        return result


def together(steps: float) -> float:
    """What to count for steps that numpy takes all at once. Alone, they seldom repay loading the compiler."""
    return steps if Kernel.is_any_wanted else steps / 50


class Loop:
    """Call as `loop.sized(steps, N)(...)`, with C-ordered arrays whose types never change."""

    def __init__(self, source: Callable[..., Any], writes: list[str], narrow: int = 0) -> None:
        self.source, self.writes, self.narrow = source, writes, narrow
        self.__doc__ = source.__doc__
        self.__wrapped__ = source
        self.kernels: dict[tuple[int, bool], Kernel] = {}

    def sized(self, steps: float, width: int, table: Transitions | None = None) -> Callable[..., Any]:
        """The function to call for this much work, on rows of this length, with transitions like `table`."""
        key = width, isinstance(table, Arrows)
        kernel = self.kernels.get(key) or self.kernels.setdefault(key, Kernel(self, width))
        if kernel.machine_code:
            return kernel.machine_code
        kernel.expect(steps)
        return kernel

    def will_compile(self, steps: float, width: int) -> bool:
        """Whether this much work, and all that follows it, will run as machine code."""
        self.sized(steps, width)
        return (kernel := self.kernels.get((width, False))) is not None and kernel.will_compile

    def bound(self, width: int, *arguments: Any) -> Call:
        """A `Call` of the loop, which must return nothing. It is compiled now, so numba must be there."""
        self.sized(math.inf, width)
        kernel = self.kernels[width, False]
        kinds = tuple(
            (each.dtype, each.ndim, each.flags.c_contiguous) if isinstance(each, np.ndarray) else type(each)
            for each in arguments
        )
        words = [word for each in arguments for word in _words(each)]
        if kinds not in kernel.addresses:
            kernel.prepare(arguments)
            from hmmviz._compiled import compiler

            kernel.addresses[kinds] = compiler.address_of(kernel.machine_code, arguments, len(words))
        return Call([kernel.addresses[kinds], *words], arguments)

    def at_once(self, steps: int, width: int, terms: int = 1) -> Callable[..., Any]:
        """`sized`, for a loop over `all_at_once` with this many terms in each cell.

        On long rows numpy is nearly as quick as machine code, so only time already spent counts.
        """
        return self.sized(together(steps * max(1, terms * width / 8)) if width <= 128 else 0, width)


def loop(writes: str, narrow: int = 0) -> Callable[[Callable[..., Any]], Loop]:
    """Mark a function as a loop over steps, naming the arrays that it writes to.

    It must use no negative index, which machine code does not count from the end.
    Rows of up to `narrow` states get few lanes. That suits a step which mostly waits for the one before it.
    """
    return lambda source: Loop(source, writes.split(), narrow)


@cache
def _as_loop(recursion: Callable[..., None]) -> Loop:
    return Loop(recursion, [])


def quicker(recursion: Callable[..., None], steps: int, width: int) -> Callable[..., Any]:
    """One of the textbook's recursions over `Logs`, or the machine code made from it if that will pay."""
    return _as_loop(recursion).sized(steps, width)
