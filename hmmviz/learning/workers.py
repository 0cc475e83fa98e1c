"""Who makes the runs of a search: this thread, two threads, or an executor. The runs are the same."""

from collections import Counter
from concurrent.futures import Executor, Future
from contextlib import nullcontext
from threading import Event, Lock, get_ident

from hmmviz import _compiled
from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.learning.leaps import Leaps
from hmmviz.learning.progress import Progress
from hmmviz.learning.run import Run
from hmmviz.learning.starts import Starts
from hmmviz.learning.training import train

USUAL = 30  # The iterations that a run is expected to take.
# A second thread pays if the GIL is free for long enough. These are cells, steps × states, of one pass.
SHARED_IN_LEAPS, SHARED = 1_000, 60_000
MOST_SHARED = 20_000_000  # Each thread has tables of its own.
# Leaps cost a wait for the compiler, once for each family. That is worth it for the second search through
# LONG data, or when the runs add up to MANY, so that a textbook's example never waits.
LONG, MANY = 500, 300

_runs_made = Counter[type]()


def train_here(starts: Starts, algorithm: BaumWelch, bar: Progress) -> list[Run]:
    """The runs, on two cores where that pays. After an interrupt, those made so far."""
    n, family, halt = len(starts), type(starts.first.emission), Event()
    repeats, T = n * min(algorithm.max_iter, USUAL), len(algorithm.data.values)
    is_compiled = _compiled.expect_passes(starts.first.n_states, repeats * T)
    is_hurried = is_compiled and (_runs_made[family] + n >= MANY or (family in _runs_made and T >= LONG))
    _runs_made[family] += n
    leaps = Leaps.of(algorithm, starts.first) if is_hurried else None
    is_ours = family.__module__.startswith("hmmviz.")  # Another family may not be safe in threads.
    is_long = (SHARED_IN_LEAPS if leaps else SHARED) <= T * starts.first.n_states <= MOST_SHARED
    waiting, runs, caller, helping = iter(range(n)), dict[int, Run](), get_ident(), Lock()

    def work() -> None:
        """Take the next start until none is left. Only the caller's thread shows progress."""
        is_main = get_ident() == caller
        with nullcontext() if is_main else helping, _compiled.repeated(repeats if is_hurried else 1):
            try:
                own = leaps if is_main or not leaps else Leaps.of(algorithm, starts.first)
                while not halt.is_set() and (index := next(waiting, None)) is not None:
                    shows = is_main and bar.enabled and bar.bar is None
                    runs[index] = train(starts.take(index), algorithm, shows, n, own, halt)
                    if runs[index]._scores.interrupted:
                        halt.set()
                    while is_main and bar.done < len(runs) and not halt.is_set():
                        bar.advance()
            except BaseException as error:
                halt.set()
                if not isinstance(error, KeyboardInterrupt):
                    raise

    try:
        if is_compiled and is_ours and is_long and n > 1:
            _compiled.on_both_cores(work)
        else:
            work()
    except KeyboardInterrupt:  # It came while waiting for the other thread, whose last run is kept too.
        halt.set()
        helping.acquire()
        helping.release()
    return [runs[index] for index in sorted(runs)]


def train_on_executor(starts: Starts, algorithm: BaumWelch, bar: Progress, executor: Executor) -> list[Run]:
    futures: list[Future[Run]] = []
    repeats = len(starts) * min(algorithm.max_iter, USUAL)
    _compiled.expect_passes(starts.first.n_states, repeats * len(algorithm.data.values))
    try:
        for index in range(len(starts)):
            futures.append(executor.submit(train, starts.take(index), algorithm, False, len(starts)))
        for future in futures:
            run = future.result()
            run.models.algorithm = run._scores.algorithm = algorithm  # Drop the worker's copy of the data.
            bar.advance()
    except KeyboardInterrupt:
        pass
    finally:
        finished = [future for future in futures if future.done()]
        for future in futures:
            if not future.done():
                future.cancel()
    return [future.result() for future in finished if not future.exception()]
