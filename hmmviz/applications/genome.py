"""Cutting DNA into regions of different base composition, with no labels to learn from."""

import gzip
import os
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmviz.files import replacing
from hmmviz.inference import posterior, viterbi
from hmmviz.learning import Run, baum_welch
from hmmviz.model import HMM, Observations

BASES = "ACGT"
AMBIGUOUS = "NRYSWKMBDHVX"
"""Letters that stand for a base that is not known for sure. Each is a missing observation."""
MOST_BASES = 30_000_000
"""About twice the largest bacterial genome."""

_CODES = np.full(128, len(BASES), np.uint32)
_CODES[list(BASES.encode())] = range(len(BASES))


class Region(NamedTuple):
    """A stretch in one state: bases[start:end] of a record, which is also how BED counts."""

    record: str
    start: int
    end: int
    state: str
    gc: float


def gc_model(rich: float = 0.55, poor: float = 0.45, length: float = 100) -> HMM:
    """Two states with these shares of G and C, each lasting `length` bases on average."""
    if not length >= 1:
        raise ValueError(f"A region lasts at least 1 base, not {length}.")
    switch = 1 / length
    return HMM(
        states=["GC-rich", "AT-rich"],
        symbols=list(BASES),
        start=[0.5, 0.5],
        transition=[[1 - switch, switch], [switch, 1 - switch]],
        emission=[[(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2] for gc in (rich, poor)],
    )


def gc_shares(model: HMM) -> np.ndarray:
    """For each state, the probability that it emits G or C."""
    return model.emission.probabilities[:, 1:3].sum(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """A run of EM on one or more records of DNA, and the regions that its last model finds."""

    records: Mapping[str, str]
    run: Run

    @property
    def model(self) -> HMM:
        return self.run.model

    @cached_property
    def _encoded(self) -> dict[str, Observations]:
        return dict(zip(self.records, self.run.sequences, strict=True))

    def sequence(self, record: str | None = None) -> Observations:
        """A record, the first by default, as any call of the library takes it, with None for each N."""
        if record is not None and record not in self.records:
            raise ValueError(f"There is no record {record!r}. The first is {next(iter(self.records))!r}.")
        return self._encoded[next(iter(self.records)) if record is None else record]

    def posterior(self, record: str | None = None, iteration: int = -1) -> np.ndarray:
        """γ along a record: a row for each base and a column for each state."""
        return posterior(self.run.models[iteration], self.sequence(record)).gamma

    def path(self, record: str | None = None, iteration: int = -1) -> np.ndarray:
        """The state index of each base on the Viterbi path."""
        return viterbi(self.run.models[iteration], self.sequence(record)).indices

    def gc(self, starts: np.ndarray, ends: np.ndarray, record: str | None = None) -> np.ndarray:
        """The share of G and C among the known bases of each stretch, or NaN where none is known."""
        codes = self.sequence(record).values
        first, last = max(0, int(np.min(starts))), min(len(codes), int(np.max(ends)))
        starts, ends = np.clip([starts, ends], first, last) - first
        codes = codes[first:last]
        strong, known = (np.r_[0, np.cumsum(kind)] for kind in ((codes == 1) | (codes == 2), codes < 4))
        with np.errstate(invalid="ignore"):
            return (strong[ends] - strong[starts]) / (known[ends] - known[starts])

    @cached_property
    def regions(self) -> list[Region]:
        """The stretches of the Viterbi path, record by record. One with no known base is left out."""
        regions = []
        for record in self.records:
            path = self.path(record)
            cuts = np.r_[0, np.flatnonzero(np.diff(path)) + 1, len(path)]
            shares = self.gc(cuts[:-1], cuts[1:], record).tolist()
            for (start, end), gc in zip(pairwise(cuts.tolist()), shares, strict=True):
                if not np.isnan(gc):
                    regions.append(Region(record, start, end, str(self.model.states[path[start]]), gc))
        return regions

    def bed(self) -> str:
        """The regions in BED format, for a genome browser. The score is the GC share in thousandths."""
        return "".join(
            f"{record}\t{start}\t{end}\t{'_'.join(state.split())}\t{round(1000 * gc)}\n"
            for record, start, end, state, gc in self.regions
        )

    def write_bed(self, path: str | PathLike[str]) -> None:
        """Save the regions as a BED file."""
        with replacing(path) as temporary:
            temporary.write_text(self.bed(), encoding="utf-8", newline="\n")

    def __repr__(self) -> str:
        return (
            f"Segmentation(bases: {sum(map(len, self.records.values())):,}, regions: {len(self.regions):,})"
        )


def segment(
    dna: str | PathLike[str] | Mapping[str, str],
    model: HMM | None = None,
    max_iter: int = 200,
    tol: float | None = 1e-8,
    encoding: str | None = None,
) -> Segmentation:
    """Fit a model to DNA by Baum-Welch. `dna` is bases, named strings of them, or FASTA text or its path.

    `encoding` is that of a file. The default start is `gc_model` around the DNA's own share of G and C.
    """
    records = _records(_read(dna, encoding))
    start = model or _starting_model(records)
    if start.symbols != tuple(BASES):
        raise ValueError(f"The model's symbols must be {list(BASES)}, in that order.")
    codes = (_CODES[np.frombuffer(bases.encode(), np.uint8)] for bases in records.values())
    sequences = [Observations(start.emission, each) for each in codes]
    run = baum_welch(start, *sequences, max_iter=max_iter, tol=tol)
    if model is None and np.diff(gc_shares(run.model))[0] > 0:
        # The states traded places on the way, so their names must too.
        run = baum_welch(start.permute([1, 0], start.states), *sequences, max_iter=max_iter, tol=tol)
    return Segmentation(records, run)


def _starting_model(records: Mapping[str, str]) -> HMM:
    a, c, g, t = (1 + sum(bases.count(base) for bases in records.values()) for base in BASES)
    gc = (c + g) / (a + c + g + t)
    apart = 0.2 * gc * (1 - gc)
    return gc_model(gc + apart, gc - apart)


def _read(dna: str | PathLike[str] | Mapping[str, str], encoding: str | None) -> Mapping[str, str]:
    """Named strings, from whichever form the DNA came in."""
    from hmmviz.datasets.reading import Upload, pasted, read_fasta
    from hmmviz.datasets.reading.source import MAX_BYTES

    if not isinstance(dna, str | PathLike):
        return dna
    if isinstance(dna, str) and dna.lstrip().startswith(">"):
        return read_fasta(pasted(dna))
    if isinstance(dna, str) and not (os.path.isfile(dna) or (len(dna) < 256 and re.search(r"[./\\]", dna))):
        return {"sequence": dna}
    path = Path(dna).expanduser()
    if path.suffix.lower() != ".gz":
        return read_fasta(path, encoding)
    try:
        with gzip.open(path) as file:
            return read_fasta(Upload(file.read(MAX_BYTES + 1), path.name), encoding)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path.name} is not a whole gzip file: {error}.") from None


def _records(named: Mapping[str, str]) -> dict[str, str]:
    """Checked records in upper case, with T for RNA's U."""
    if not isinstance(named, Mapping) or not named or not all(isinstance(b, str) for b in named.values()):
        raise ValueError("Give a string of bases, the path of a FASTA file, or a dict of named strings.")
    records = {str(name): "".join(bases.split()).upper().replace("U", "T") for name, bases in named.items()}
    if (total := sum(map(len, records.values()))) > MOST_BASES:
        raise ValueError(f"There are {total:,} bases, and the limit is {MOST_BASES:,}. Take a part.")
    for name, bases in records.items():
        if name.split() != [name]:
            raise ValueError(f"A record's name must be one word, as BED needs, and not {name!r}.")
        if not bases:
            raise ValueError(f"{name!r} has no bases.")
        if stray := re.search(f"[^{BASES}{AMBIGUOUS}]", bases):
            raise ValueError(
                f"{name!r} has {stray[0]!r} at position {stray.start() + 1:,}, which is no base. "
                "It must be DNA or RNA, and not a protein or an alignment."
            )
    return records
