"""Which parameters an update must leave alone."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from hmmviz.arrays import Array, read_only
from hmmviz.model import HMM, labelled

Freeze: TypeAlias = str | Iterable[str] | Mapping[str, Any] | None


def tables(model: HMM) -> dict[str, Array]:
    """Every array of parameters, by name."""
    stop = {} if model.stop is None else {"stop": model.stop}
    return {"start": model.start, "transition": model.transition, **stop, **model.emission.parameters}


def frozen_masks(model: HMM, freeze: Freeze) -> dict[str, Array]:
    """A boolean mask for each table that `freeze` mentions, with "emission" spelled out by parameter."""
    if freeze is None:
        return {}
    if not isinstance(freeze, Iterable):
        raise ValueError(f"freeze must be a name, a list of names or a dict of masks, not {freeze!r}.")
    if not isinstance(freeze, Mapping):
        names = [freeze] if isinstance(freeze, str) else list(freeze)
        if not all(isinstance(name, str) for name in names):
            raise ValueError('A mask must say which table it is for, as in freeze={"transition": mask}.')
        freeze = dict.fromkeys(names, True)
    known = tables(model)
    masks: dict[str, Array] = {}
    for name, given in freeze.items():
        if name != "emission" and name not in known:
            raise ValueError(f"Cannot freeze {name!r}. This model has: {', '.join([*known, 'emission'])}.")
        for table in model.emission.parameters if name == "emission" else [name]:
            mask, shape = np.asarray(_by_label(given, model, table)), known[table].shape
            if mask.shape not in ((), shape) or not (mask.dtype == bool or np.isin(mask, (0, 1)).all()):
                raise ValueError(f"The freeze mask for {name} must be True, or booleans of shape {shape}.")
            masks[table] = read_only(np.broadcast_to(mask.astype(bool), shape) | masks.get(table, False))
    return masks


def _by_label(mask: Any, model: HMM, table: str) -> Any:
    """A labelled mask in the model's order. What it leaves out is free."""
    name, shape = f"The freeze mask for {table}", tables(model)[table].shape
    rows = labelled.in_order(mask, model.states, name, absent=np.zeros(shape[1:]))
    if labelled.is_labelled(mask):  # One value stands for a state's whole row.
        rows = [np.full(shape[1:], row) if np.isscalar(row) else row for row in rows]
    if table == "transition":
        return labelled.with_columns(rows, model.states, name, "state")
    return labelled.with_columns(rows, model.symbols, name, "symbol")


def frozen_exits(model: HMM, frozen: Mapping[str, Array]) -> Array | None:
    """The mask for `model.exits`."""
    if model.stop is None or not frozen:
        return frozen.get("transition")
    free = np.zeros(model.transition.shape, dtype=bool)
    return np.column_stack([frozen.get("transition", free), frozen.get("stop", free[0])])
