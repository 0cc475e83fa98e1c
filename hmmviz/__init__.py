"""Hidden Markov models, computed step by step and drawn at every step.

Names load on first use, so `import hmmviz` pulls in neither the compiler nor matplotlib.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.3"

_NAMES = {
    "model": "HMM Categorical Poisson Gaussian GaussianMixture Distribution",
    "inference": "ImpossibleSequence log_likelihood forward backward posterior smooth viterbi decode paths "
    "score_path sample sample_posterior stationary forecast disagreement residuals dwell_times",
    "inference.beam": "beam_search",
    "inference.particles": "particle_filter",
    "learning": "count baum_welch viterbi_training restarts random_model aic bic held_out match_states",
    "learning.comparison": "compare",
    "datasets.reading": "read_sequences",
    "datasets.hmmlearn_models": "from_hmmlearn to_hmmlearn",
    "explain.wording": "configure",
    "drawing.figures": "plot",
    "export": "save load",
    "player.live": "show",
    "widgets.player": "Player",
    "widgets.workbench": "workbench",
    "player.exercises": "check check_answer practise",
    "player.predictions": "predict answers",
}
_HOME = {name: module for module, names in _NAMES.items() for name in names.split()}
_MODULES = {"examples": "datasets.examples", "datasets": "datasets", "applications": "applications"}

__all__ = [*_HOME, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _HOME:
        value = getattr(import_module(f"hmmviz.{_HOME[name]}"), name)
    elif name in _MODULES:
        value = import_module(f"hmmviz.{_MODULES[name]}")
    else:
        raise AttributeError(f"module 'hmmviz' has no attribute {name!r}")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
