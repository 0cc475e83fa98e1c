"""Views of the four applications. Importing one registers it."""

from hmmviz.drawing.applications import corpus, genome, lattice, runs, speech, tagging

__all__ = ["corpus", "genome", "lattice", "runs", "speech", "tagging"]
