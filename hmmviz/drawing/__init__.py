"""Views of models, results and runs, drawn with matplotlib in one theme."""

from hmmviz.drawing.figures import plot

__all__ = ["plot"]
