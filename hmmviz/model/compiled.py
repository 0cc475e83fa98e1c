"""Run a loop as plain Python while the work is small, and compiled by numba once it is not.

Both ways run the same source and give the same bits, so which one ran never shows in a result.
"""

import threading
import time
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import numpy as np

SECONDS_PER_TERM = 1e-6  # Roughly what Python spends on one term of a sum.
PATIENCE = 0.4  # Seconds of uncompiled work that are worth a wait for the compiler.

_compiling = threading.Lock()


class Kernel:
    """A function of arrays. Call it as `kernel.sized(terms)(...)`, with the number of terms it will add."""

    def __init__(self, source: Callable[..., Any]) -> None:
        update_wrapper(self, source)
        self.source = source
        self._machine_code: Callable[..., Any] | None = None
        self._busy = 0.0  # Seconds of recent uncompiled work. Idle time pays it off.
        self._last_call = 0.0

    def sized(self, terms: float) -> Callable[..., Any]:
        if self._machine_code:
            return self._machine_code
        self._busy = max(0.0, self._busy - (time.perf_counter() - self._last_call) / 4)
        self._last_call = time.perf_counter()
        return self._interpreted if self._busy + terms * SECONDS_PER_TERM < PATIENCE else self.compiled()

    def _interpreted(self, *arguments: Any) -> Any:
        began = time.perf_counter()
        with np.errstate(all="ignore"):
            result = self.source(*arguments)
        self._last_call = time.perf_counter()
        self._busy += self._last_call - began
        return result

    def compiled(self) -> Callable[..., Any]:
        import numba

        with _compiling:
            if not self._machine_code:
                self._machine_code = numba.njit(self.source, cache=True, nogil=True, error_model="numpy")
        return self._machine_code
