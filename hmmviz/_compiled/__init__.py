"""The fast path. It makes calls quicker and changes no result. The rest of hmmviz sees only these names.

A loop is written once, in Python, over steps whose body works on whole rows of N states. It runs as numpy
while the work is small, or if numba is missing, and as machine code once that pays. Sums run in one order
both ways, so both give the same bits.

numba's own arrays live on the heap, which costs more than a whole step of a small model. So a loop is
compiled for each N, with a row held in the processor's vector registers.

    kernel.py      decides when to compile
    rows.py        the operations on rows, in numpy
    registers.py   the numba types of a row and a table, and their operators
    machine.py     the operations on rows, as machine code, and the call that compiles a loop
    textbook.py    `Logs` as a numba type, so that the recursions of `hmmviz.inference` compile as they stand
    scaled.py, passes.py, viterbi.py
                   a second copy of those recursions that keeps no trellis, for likelihoods, paths and counts
    emissions.py, walks.py, cores.py
                   densities, random paths, and a second core
"""

from hmmviz._compiled.cores import Block
from hmmviz._compiled.emissions import (
    as_factors,
    gaussian_log_densities,
    gaussian_moments,
    levelled,
    poisson_log_masses,
)
from hmmviz._compiled.kernel import quicker
from hmmviz._compiled.passes import both_passes, expect_passes, log_likelihoods, stacked_log_likelihoods
from hmmviz._compiled.viterbi import best_paths
from hmmviz._compiled.walks import walk, walks_back

__all__ = [
    "Block",
    "as_factors",
    "best_paths",
    "both_passes",
    "expect_passes",
    "gaussian_log_densities",
    "gaussian_moments",
    "levelled",
    "log_likelihoods",
    "poisson_log_masses",
    "quicker",
    "stacked_log_likelihoods",
    "walk",
    "walks_back",
]
