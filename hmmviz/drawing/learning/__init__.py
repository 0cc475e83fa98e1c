"""Views of a run of EM, and of restarts. Importing a module registers its view; the first is the default."""

# ruff: noqa: I001
from hmmviz.drawing.learning import optima, progress, updates, trellis, fit, landscape, forecast, comparison

__all__ = ["comparison", "fit", "forecast", "landscape", "optima", "progress", "trellis", "updates"]
