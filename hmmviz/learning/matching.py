"""States have no names of their own, so two fits must be matched before they are compared."""

import numpy as np

from hmmviz.model import HMM
from hmmviz.model.hmm import check_model


def match_states(model: HMM, reference: HMM) -> tuple[int, ...]:
    """`order`, such that state `order[i]` of `model` plays the part of the reference's state i.

    States are matched by what they emit, and by how long they last where that leaves a tie.
    """
    from scipy.optimize import linear_sum_assignment

    if check_model(model).n_states != check_model(reference).n_states:
        raise ValueError(f"Cannot match {model.n_states} states to {reference.n_states}.")
    ours, theirs = model.emission, reference.emission
    if ours.family != theirs.family or (ours.width or 1) != (theirs.width or 1):
        raise ValueError("Cannot match the states of models that emit different kinds of observation.")
    staying = np.abs(np.diag(reference.transition)[:, None] - np.diag(model.transition))
    starting = np.abs(reference.start[:, None] - model.start)
    cost = theirs.separation(ours) ** 2 + 1e-6 * staying + 1e-9 * starting
    return tuple(linear_sum_assignment(cost)[1].tolist())


def align(model: HMM, reference: HMM) -> HMM:
    """`model` with its states in the reference's order, and under the reference's names."""
    return model.permute(match_states(model, reference), reference.states)
