"""The model: a Markov chain over named states, and the family of distributions that they emit from."""

from hmmviz.model.categorical import Categorical
from hmmviz.model.checks import ROW_TOLERANCE, TooLarge
from hmmviz.model.emission import Emission, LogLikelihoods
from hmmviz.model.gaussian import Gaussian
from hmmviz.model.hmm import HMM
from hmmviz.model.poisson import Poisson
from hmmviz.model.sequences import Observations

FAMILIES: dict[str, type[Emission]] = {kind.family: kind for kind in (Categorical, Poisson, Gaussian)}

__all__ = [
    "FAMILIES",
    "HMM",
    "ROW_TOLERANCE",
    "Categorical",
    "Emission",
    "Gaussian",
    "LogLikelihoods",
    "Observations",
    "Poisson",
    "TooLarge",
]
