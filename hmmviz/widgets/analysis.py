"""One analysis of a user's data: what to read, what to fit, and the Python that repeats it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hmmviz.datasets.reading import Upload, pasted, read_sequences
from hmmviz.learning import Restarts, restarts
from hmmviz.model.sequences import abridged

# Observations × restarts × the cost of a step, over all fits: a few minutes at worst. A button cannot be
# interrupted, so larger work belongs in a cell.
MOST_WORK = 2_000_000_000


@dataclass(frozen=True)
class Analysis:
    """`source` is pasted text, an uploaded file or a path. `reading` holds options of `read_sequences`."""

    source: str | Upload | Path
    reading: Mapping[str, Any]
    emission: str
    n_states: int
    most_states: int
    n_restarts: int
    seed: int

    @property
    def file(self) -> Upload | Path:
        """The source as the reader takes it."""
        return pasted(self.source) if isinstance(self.source, str) else self.source

    @property
    def stem(self) -> str:
        """What the results' files are named after."""
        return "pasted" if isinstance(self.source, str) else Path(self.source.name).stem

    @cached_property
    def sequences(self) -> list[list[Any]]:
        """The data."""
        return read_sequences(self.file, **self.reading)

    @property
    def counts(self) -> list[int]:
        """The numbers of states to fit."""
        return sorted({*range(1, self.most_states + 1), self.n_states})

    def summary(self) -> str:
        """Say what was read, so that the user can see that it is what they meant."""
        sequences = self.sequences
        steps, gaps = sum(map(len, sequences)), sum(y.count(None) for y in sequences)
        count = "1 sequence" if len(sequences) == 1 else f"{len(sequences):,} sequences"
        return f"Read {count} with {steps:,} observations, {gaps:,} of them missing: {abridged(sequences[0])}"

    def fit(self, n_states: int) -> Restarts:
        """The restarts for one number of states."""
        work = sum(map(len, self.sequences)) * self.n_restarts * sum(n * n + 8 for n in self.counts)
        if work > MOST_WORK:
            raise ValueError(
                "That is too much work for a button, which cannot be interrupted. Use fewer states or "
                "restarts, or download the Python and run it in a cell."
            )
        return restarts(n_states, *self.sequences, progress=False, **self._options)

    @property
    def _options(self) -> dict[str, Any]:
        return {"emission": self.emission, "n": self.n_restarts, "seed": self.seed}

    def script(self) -> str:
        """A program that gives the same model and states."""
        typed = isinstance(self.source, str)
        name = str(self.source) if isinstance(self.source, Path) else getattr(self.source, "name", "")
        source = f"pasted({self.source!r})" if typed else repr(name)
        lines = [
            "import hmmviz as hv",
            *["from hmmviz.datasets.reading import pasted"] * typed,
            "from hmmviz.export.tables import write_posteriors",
            "",
            f"sequences = hv.read_sequences({source}{_keywords(self.reading)})",
            f"comparison = hv.compare({self.counts}, *sequences{_keywords(self._options)})",
            "print(comparison)",
            f"model = comparison.fits[{self.n_states}].best.model",
            f"hv.save(model, {self.stem + '-model.json'!r})",
            f"write_posteriors({self.stem + '-states.csv'!r}, *[hv.posterior(model, y) for y in sequences])",
        ]
        return "\n".join(lines) + "\n"


def _keywords(options: Mapping[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())
