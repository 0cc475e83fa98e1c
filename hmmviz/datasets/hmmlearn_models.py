"""Models to and from hmmlearn's, which is imported only to make one of its models."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from hmmviz.model import HMM, Categorical, Gaussian, Poisson
from hmmviz.model.hmm import check_model


def from_hmmlearn(
    model: Any, states: Iterable[Hashable] | None = None, symbols: Iterable[Hashable] | None = None
) -> HMM:
    """The same model as hmmlearn's CategoricalHMM, PoissonHMM or GaussianHMM with diagonal covariances.

    hmmlearn keeps no names, so states and symbols are 0, 1, ... unless they are given.
    """
    kinds = {kind.__name__ for kind in type(model).__mro__}
    try:
        if "CategoricalHMM" in kinds:
            emission = model.emissionprob_
        elif "PoissonHMM" in kinds:
            emission = _poisson(model)
        elif "GaussianHMM" in kinds:
            emission = _gaussian(model)
        else:
            raise ValueError(
                f"Expected hmmlearn's CategoricalHMM, PoissonHMM or GaussianHMM, not {type(model).__name__}."
            )
        start, transition = model.startprob_, model.transmat_
    except AttributeError as error:
        raise ValueError(f"Fit the hmmlearn model, or set all its parameters, first: {error}.") from None
    return HMM(states=states, symbols=symbols, start=start, transition=transition, emission=emission)


def _poisson(model: Any) -> Poisson:
    rates = np.asarray(model.lambdas_)
    if rates.size != len(rates):
        raise ValueError(f"hmmviz's Poisson has one count a step, and this model has {rates.shape[1]}.")
    return Poisson(rates.ravel())


def _gaussian(model: Any) -> Gaussian:
    means = np.asarray(model.means_)
    N, D = means.shape
    # The public `covars_` fails before the first fit or score, and has the wrong shape when spherical.
    variances = np.asarray(model._covars_)
    if model.covariance_type in ("full", "tied"):
        if variances[..., ~np.eye(D, dtype=bool)].any():
            raise ValueError(
                "This model's dimensions are correlated, and hmmviz's Gaussian has only variances. "
                "Fit it with covariance_type='diag'."
            )
        variances = np.diagonal(variances, axis1=-2, axis2=-1)
    else:
        variances = variances.reshape(N, -1)
    variances = np.broadcast_to(variances, (N, D))
    return Gaussian(means[:, 0], variances[:, 0]) if D == 1 else Gaussian(means, variances)


def to_hmmlearn(model: HMM) -> Any:
    """The same model as hmmlearn's. Its `fit` starts from these parameters.

    hmmlearn takes a symbol as its index in `model.symbols`, and gives a state as its index in `model.states`.
    """
    model = check_model(model).normalised()
    emission, N = model.emission, model.n_states
    if model.stop is not None:
        raise ValueError("hmmlearn has no stop probabilities, so it cannot hold this model.")
    try:
        from hmmlearn import hmm
    except ImportError:
        raise ImportError("to_hmmlearn needs hmmlearn: in a notebook, run `%pip install hmmlearn`.") from None

    if type(emission) is Categorical:
        theirs = hmm.CategoricalHMM(N, n_features=len(model.symbols), init_params="")
        theirs.emissionprob_ = emission.probabilities.copy()
    elif type(emission) is Poisson:
        theirs = hmm.PoissonHMM(N, init_params="")
        theirs.lambdas_, theirs.n_features = emission.rates[:, None].copy(), 1
    elif type(emission) is Gaussian:
        theirs = hmm.GaussianHMM(N, covariance_type="diag", init_params="")
        theirs.means_, theirs.n_features = emission.means.reshape(N, -1).copy(), emission.width or 1
        theirs.covars_ = emission.variances.reshape(N, -1).copy()
    else:
        raise ValueError(f"hmmlearn has no model for {type(emission).__name__} emissions.")
    theirs.startprob_, theirs.transmat_ = model.start.copy(), model.transition.copy()
    return theirs
