"""The fast path. It makes calls quicker and changes no result. The rest of hmmviz sees only these names.

A loop is written once, in Python, over steps whose body works on whole rows of N states. It runs as numpy
while the work is small, or if numba is missing, and as machine code once that pays. Sums run in one order
both ways, so both give the same bits.

numba's own arrays live on the heap, which costs more than a whole step of a small model. So a loop is
compiled for each N, with a row held in the processor's vector registers, or on the stack if it is long.

    kernel.py      decides when to compile
    arrows.py      the transitions, as a whole table or as the few arrows of a sparse one
    rows.py, series.py
                   the operations on rows, in numpy
    registers.py   numba types for a row and a table
    machine.py, lanes.py
                   the operations on rows, as machine code
    operators.py   binds those to Python's operators, and to the operators of `Logs`
    counting.py    a lean `range`
    optimiser.py   numba's compiler, less the work that these loops do not need
    compiler.py    compiles a loop, or a recursion of `hmmviz.inference` as it stands
    scaled.py, passes.py, viterbi.py
                   a second copy of those recursions that keeps no trellis, for likelihoods, paths and counts
    trellises.py   the whole of α, β or δ, for a long sequence
    wide.py        α and β where plain probabilities would underflow
    blocks.py, cores.py
                   long data in blocks, which two cores share
    climbs.py      many iterations of EM in one call, for a search
    correlations.py, mixtures.py
                   the sums and algebra of full covariances, and of a mixture's components
    detours.py     the steps at which a list of the best paths can change
    emissions.py, walks.py, words.py
                   densities, random paths, and the repeats in a list of names
"""

from hmmviz._compiled.blocks import Block, Blocks, Plan, plan
from hmmviz._compiled.climbs import (
    Climb,
    Steps,
    Work,
    count_steps,
    gaussian_steps,
    mixture_steps,
    symbol_steps,
)
from hmmviz._compiled.cores import Turn, on_both_cores, side_by_side
from hmmviz._compiled.correlations import has_few_products, product_sums, whitening_of
from hmmviz._compiled.detours import until_detour
from hmmviz._compiled.emissions import (
    FEW_LOGS,
    as_factors,
    c_log,
    correlated_log_densities,
    gaussian_factors,
    gaussian_log_densities,
    gaussian_moments,
    levelled,
    poisson_log_masses,
    shares,
    shares_in_parts,
)
from hmmviz._compiled.kernel import quicker, repeated
from hmmviz._compiled.mixtures import divided, mixed, mixed_in_logs
from hmmviz._compiled.passes import both_passes, expect_passes, log_likelihoods, stacked_log_likelihoods
from hmmviz._compiled.trellises import Sums, is_long, long_maxima, long_sums, unscaled
from hmmviz._compiled.viterbi import best_paths
from hmmviz._compiled.walks import walk, walk_back
from hmmviz._compiled.words import repeats
