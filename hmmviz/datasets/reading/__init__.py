"""Sequences from users' files."""

from hmmviz.datasets.reading.fasta import read_fasta

__all__ = ["read_fasta"]
