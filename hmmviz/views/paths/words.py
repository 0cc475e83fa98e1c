"""The words for one path and its product, and for the list of all paths."""

import numpy as np

from hmmviz.explain.arithmetic import Arithmetic
from hmmviz.explain.formula import label, row, sub, under, wrapped
from hmmviz.explain.labels import path_text
from hmmviz.explain.numbers import amount
from hmmviz.explain.products import Product, Ranking, joint, joint_in_symbols
from hmmviz.explain.step import Step, written
from hmmviz.explain.wording import Wording

_WRITE = Arithmetic()


def explain_product(product: Product, t: int, say: Wording) -> Step:
    """Explain one time of a path."""
    model, seen, last = product.model, product.result.observations[t], t == len(product.indices) - 1
    before, state = model.states[product.indices[t - 1]], model.states[product.indices[t]]
    sentence = say.join(
        say("path.move" if t else "path.start", before=before, state=state),
        say("terms.gap" if seen is None else "path.emit", t=t + 1, state=state, symbol=written(seen, model)),
        say("path.stop") * (last and model.stop is not None),
        say("path.dead") if product.running[t] == -np.inf else say("path.done") * last,
    )
    left = joint(say) if last else label(say("path.so_far"))
    symbols = _WRITE.named_product(product.symbols(t, say), label("…") if t else None)
    numbers = under(left, "=", product.written_out(t), "=", _WRITE.value(product.running[t], "result"))
    return Step(sentence, (row(left, "=", symbols), numbers), frozenset(product.entries(t)))


def explain_sum(ranking: Ranking, say: Wording) -> Step:
    """Explain the likelihood as the sum of all paths."""
    paths, left, total = ranking.paths, say.likelihood(), _WRITE.value(ranking.log_total, "result")
    symbols = row(left, "=", sub("Σ", say.path), " ", joint(say))
    numbers = wrapped(under(left, "=", ranking.addition(), "=", total))
    n, note = paths.model.n_states, ""
    if paths.total is not None and n > 1:
        note = say("paths.possible", n=amount(paths.total), all=amount(n ** len(paths.observations)))
    return Step(say("paths.total" if len(paths) else "paths.none"), (symbols, *numbers), note=note)


def explain_ranked(ranking: Ranking, rank: int, say: Wording) -> Step:
    """Explain one path of the list."""
    path, logs, left = ranking.paths[rank], ranking.logs, joint(say)
    product, last = Product(ranking.paths, path.indices), len(path.indices) - 1
    symbols = row(left, "=", joint_in_symbols(say, product.model.stop is not None))
    numbers = under(left, "=", product.written_out(last), "=", _WRITE.value(logs[rank], "result"))
    sentence = say("paths.one", rank=rank + 1, path=path_text(path.path), share=ranking.share(rank))
    equals = np.isclose(logs[max(rank - 1, 0) : rank + 2], logs[rank], rtol=1e-12, atol=1e-12).sum()
    lit = frozenset(entry for t in range(min(last + 1, 50)) for entry in product.entries(t))
    return Step(sentence, (symbols, numbers), lit, say("paths.tie") if equals > 1 else "")
