"""FASTA files of DNA, RNA or protein sequences."""

import io
import re

from hmmviz.datasets.reading.source import Source, load

SUFFIXES = {".fa", ".fasta", ".fna", ".faa", ".ffn", ".fas"}


def read_fasta(path: Source, encoding: str | None = None) -> dict[str, str]:
    """Each record's id (the first word of its title) and its letters in upper case, in file order."""
    file = load(path)
    return parse_fasta(file.text(encoding), file.name)


def parse_fasta(text: str, name: str) -> dict[str, str]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    lines = [line.strip() for line in io.StringIO(text)]
    lines = [line for line in lines if line and not line.startswith((";", "#"))]
    if not lines or not lines[0].startswith(">"):
        raise ValueError(f"{name} is not a FASTA file: it should start with a title line, such as >gene1.")
    records: dict[str, str] = {}
    for title, letters in SimpleFastaParser(iter(lines)):
        key = next(iter(title.split()), "")
        letters = "".join(letters.split())
        if key in records:
            raise ValueError(f"{name} has two records called {key!r}. Give each title its own first word.")
        if not letters:
            raise ValueError(f"{name}: the record {key!r} has no sequence.")
        if stray := re.search(r"[^A-Za-z*.-]", letters):
            raise ValueError(
                f"{name}: the record {key!r} has {stray[0]!r} at position {stray.start() + 1}, "
                "which is no base or amino acid."
            )
        records[key] = letters.upper()
    return records
