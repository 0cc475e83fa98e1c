"""Calling a learner's function so that nothing it does stops the lesson. This is no security boundary."""

import ast
import ctypes
import io
import linecache
import sys
import sysconfig
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from hmmviz.explain.voice import Voice
from hmmviz.practice.verdict import Verdict

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1] / "_")[:-1],
    "<frozen",
)
_MOST_PRINTED = 12


class Endless(BaseException):
    """Stops a function that runs too long. `except Exception` does not catch it."""


def _learners(filename: str) -> bool:
    return not filename.startswith(_LIBRARIES)


@dataclass
class Attempt:
    """What one call returned or raised, what it printed, and which of the learner's functions ran."""

    value: Any = None
    error: BaseException | None = None
    printed: str = ""
    ran: set[CodeType] = field(default_factory=set)

    @property
    def unfinished(self) -> bool:
        """Whether the code that ran is a stub, or still has a `...` to fill in."""
        if isinstance(self.error, NotImplementedError):
            return True
        blank_used = isinstance(self.error, TypeError | AttributeError) and "'ellipsis'" in str(self.error)
        return blank_used or any(map(_has_blank, self.ran))

    def output(self, say: Voice) -> str:
        """The start of what was printed."""
        lines = [line[:200] for line in self.printed.split("\n", _MOST_PRINTED) if line]
        if len(lines) > _MOST_PRINTED:
            lines[-1] = "…"
        return "\n".join([say("verdict.printed"), *lines]) if lines else ""

    def failure(self, say: Voice, context: str = "") -> Verdict:
        """The verdict on a call that raised. It quotes the deepest line that is the learner's own."""
        assert self.error is not None
        if self.unfinished:
            return Verdict("not attempted", say("verdict.blanks"), say.language)
        frames = [f for f in traceback.extract_tb(self.error.__traceback__) if _learners(f.filename)]
        if isinstance(self.error, Endless):
            message = say("verdict.endless")
        else:
            text = str(self.error).strip()[:300]
            message = say("verdict.raised", error=type(self.error).__name__ + f": {text}" * bool(text))
        quoted = [
            say("verdict.line", line=frame.lineno, function=frame.name, code=frame.line or "")
            for frame in frames[-1:]
        ]
        detail = "\n".join(filter(None, [*quoted, self.output(say)]))
        return Verdict("error", say.join(message, context), say.language, detail=detail)


def _has_blank(code: CodeType) -> bool:
    """Whether a function's source has a `...` that is neither a NumPy index nor compared with."""
    try:
        nodes = list(ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))))
    except SyntaxError:
        return False
    meant: list[ast.expr] = []
    for node in nodes:
        if isinstance(node, ast.Subscript):
            meant += node.slice.elts if isinstance(node.slice, ast.Tuple) else []
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot):
            meant += node.comparators
    last = max(line or 0 for _, _, line in code.co_lines())
    return any(
        isinstance(node, ast.Constant)
        and node.value is ...
        and node not in meant
        and code.co_firstlineno <= node.lineno <= last
        for node in nodes
    )


def attempt(call: Callable[[], Any], seconds: float, lines: int | None = None) -> Attempt:
    """Call on a thread of its own, and stop it after `seconds`, or after so many `lines` of the learner's.

    The count of lines ends an endless loop at once, and at the same place on every machine. The clock is
    for whatever escapes the count.
    """
    made, left = Attempt(), lines or 0

    def count(_frame: FrameType, _event: str, _argument: object) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise Endless
        return count

    def enter(frame: FrameType, _event: str, _argument: object) -> Any:
        if not _learners(frame.f_code.co_filename):
            return None
        made.ran.add(frame.f_code)
        return count if lines else None

    def work() -> None:
        with suppress(Endless):
            try:
                sys.settrace(enter)
                made.value = call()
            except BaseException as error:
                made.error = error

    worker = threading.Thread(target=work, daemon=True)
    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(action="ignore"):
        worker.start()
        try:
            worker.join(seconds)
        finally:
            late = worker.is_alive()
            _stop(worker)
    error = Endless() if late and made.error is None else made.error
    return Attempt(made.value, error, printed.getvalue(), set(made.ran))


def _stop(worker: threading.Thread) -> None:
    """Raise `Endless` in a thread, again if it is caught. A thread that is asleep meets it on waking."""
    for _ in range(100):
        if worker.ident is None or not worker.is_alive():
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident), ctypes.py_object(Endless))
        worker.join(0.005)
