"""Decoded states and posteriors as a CSV file that a spreadsheet opens unchanged."""

import csv
import io
import os
import re
from collections.abc import Iterable
from itertools import repeat
from typing import Any, TextIO

from hmmviz.datasets.reading.table import RESULT_COLUMNS
from hmmviz.files import replacing
from hmmviz.inference import viterbi
from hmmviz.inference.posterior import Posterior

# What a spreadsheet would take for a formula, a number, a date, a time or a truth value, or would trim.
_REINTERPRETED = re.compile(
    r"[\s'=+\-@#＝＋－＠].*|\W*\d.*|true|false"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*",
    re.IGNORECASE | re.DOTALL,
)
_SMALL_INTEGER = re.compile(r"0|[1-9][0-9]{0,10}")  # shown exactly as written


def write_posteriors(path: str | os.PathLike[str], *posteriors: Posterior) -> None:
    """Write a row for each step: its Viterbi state, its most probable state, the observation, and γ.

    Give one `hv.posterior(model, y)` for each sequence. A failure leaves an earlier file whole.
    """
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        _write(file, posteriors)


def posteriors_csv(*posteriors: Posterior) -> bytes:
    """The content that `write_posteriors` writes, for a download."""
    text = io.StringIO(newline="")
    _write(text, posteriors)
    return text.getvalue().encode()


def as_text(label: Any) -> Any:
    """A label as a cell. An apostrophe goes before one that a spreadsheet would run or convert."""
    if label is None or (isinstance(label, int | float) and not isinstance(label, bool)):
        return label
    text = str(label)
    return f"'{text}" if _REINTERPRETED.fullmatch(text) and not _SMALL_INTEGER.fullmatch(text) else text


def _write(file: TextIO, posteriors: tuple[Posterior, ...]) -> None:
    if not posteriors or not all(isinstance(each, Posterior) for each in posteriors):
        raise ValueError("Give one or more results of hv.posterior(model, y); put * before a list of them.")
    model = posteriors[0].model
    if any(each.model != model for each in posteriors):
        raise ValueError("The posteriors come from different models, so they cannot share columns.")
    width = model.emission.width
    observed = [f"observation_{d + 1}" for d in range(width)] if width else ["observation"]
    states = [as_text(state) for state in model.states]
    symbols = {symbol: as_text(symbol) for symbol in model.symbols or ()}

    file.write("\ufeff")  # without this mark, Excel does not read the file as UTF-8
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*RESULT_COLUMNS, *observed, *(f"P({state})" for state in model.states)])
    for number, result in enumerate(posteriors, 1):
        y = result.observations
        paths = viterbi(model, y).indices, result.indices
        columns: list[Iterable[Any]] = [repeat(number, len(y)), range(1, len(y) + 1)]
        columns += [[states[index] for index in path.tolist()] for path in paths]
        if width:
            columns += [[None if v != v else v for v in column] for column in result.data.values.T.tolist()]
        else:
            columns.append([symbols.get(value, value) for value in y])
        writer.writerows(zip(*columns, *result.gamma.T.tolist(), strict=True))
