"""Views of inference results. Importing one registers it; the first of each result is its default."""

from hmmviz.drawing.inference import decoders, paths, posterior, sampling, trellis

__all__ = ["decoders", "paths", "posterior", "sampling", "trellis"]
