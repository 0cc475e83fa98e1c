"""When the compiler is called, and where its output goes. Each test starts a fresh Python."""

import shutil
from pathlib import Path

from oracle import python

import hmmviz as hv

LONG_RUN = """
import hmmviz as hv
from hmmviz._compiled.scaled import scaled_forward
model, y = hv.examples.casino()
score = hv.log_likelihood(model, y * 400)
print(score, sum(scaled_forward.kernels[2, False].machine_code.stats.cache_hits.values()))
"""


def test_textbook_work_imports_neither_numba_nor_scipy():
    code = """
import sys, hmmviz as hv
for example in hv.examples.ALL.values():
    model, y = example()
    hv.posterior(model, y).xi, hv.viterbi(model, y).delta, hv.paths(model, y, 5)
    model.excerpt or hv.sample(model, 300)
hv.baum_welch(*hv.examples.ice_cream(), max_iter=30, tol=None)
print(*{"numba", "scipy", "matplotlib", "tqdm"} & set(sys.modules))
"""
    assert python(code, Path(hv.__file__).parent.parent) == []


def test_one_trellis_of_a_few_thousand_steps_does_not_wait_for_the_compiler():
    code = """
import sys, numpy as np, hmmviz as hv
model = hv.HMM(start=[0.05] * 20, transition=[[0.05] * 20] * 20, emission=hv.Gaussian(range(20), 9))
print(hv.forward(model, np.ones(8_000)).log_alpha.shape[0], "numba" in sys.modules)
"""
    assert python(code, Path(hv.__file__).parent.parent) == ["8000", "False"]


def test_em_in_logs_compiles_no_loop_that_it_has_no_use_for():
    code = """
import gc, numpy as np, hmmviz as hv
from hmmviz._compiled import emissions, scaled, wide
moves = np.eye(30) + 0.01 * np.eye(30, k=1)
model = hv.HMM(start=np.eye(30)[0], transition=(moves.T / moves.sum(1)).T, emission=hv.Gaussian(range(30), 1))
hv.baum_welch(model, np.linspace(60, 0, 30_000), max_iter=1)
for loop in wide._recur, emissions.level, scaled.scaled_backward:
    print(sum(bool(kernel.machine_code) for kernel in loop.kernels.values()))
print(gc.isenabled())
"""
    assert python(code, Path(hv.__file__).parent.parent) == ["1", "1", "0", "True"]


def test_a_users_own_numba_code_compiles_as_ever(tmp_path):
    code = """
import numba, numpy as np, hmmviz as hv
before = numba.types.Function.get_call_type
model, y = hv.examples.casino()
hv.viterbi(model, y * 400)
own = numba.njit(lambda x, i: max(x[i], (x * 2)[0]))
print(own(np.arange(4), -1), numba.types.Function.get_call_type is before)
"""
    assert python(code, Path(hv.__file__).parent.parent, NUMBA_CACHE_DIR=str(tmp_path)) == ["3", "True"]


def test_compiled_code_is_cached_and_runs_with_nowhere_to_cache(tmp_path):
    # A file in the place of each cache folder stops even root from writing there.
    shutil.copytree(
        Path(hv.__file__).parent, tmp_path / "hmmviz", ignore=shutil.ignore_patterns("__pycache__")
    )
    for source in list(tmp_path.rglob("*.py")):
        source.with_name("__pycache__").touch()
    blocked = str(tmp_path / "hmmviz" / "__pycache__")
    score, hits = python(LONG_RUN, tmp_path, HOME=blocked, XDG_CACHE_HOME=blocked)
    cache = str(tmp_path / "cache")
    assert hits == "0" and python(LONG_RUN, tmp_path, NUMBA_CACHE_DIR=cache) == [score, "0"]
    assert python(LONG_RUN, tmp_path, NUMBA_CACHE_DIR=cache) == [score, "1"]


def test_an_interrupt_while_the_compiler_loads_does_no_lasting_harm():
    code = """
import signal, sys, hmmviz as hv
signal.signal(signal.SIGINT, signal.default_int_handler)
once = {"numba.core.registry"}

def interrupt(event, arguments):
    if event == "import" and arguments[0] in once:
        once.clear()
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
model, y = hv.examples.casino()
try:
    hv.log_likelihood(model, y * 400)
except KeyboardInterrupt:
    print("interrupted", hv.log_likelihood(model, y * 400) < 0)
"""
    assert python(code, Path(hv.__file__).parent.parent) == ["interrupted", "True"]
