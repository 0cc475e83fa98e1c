"""Views of a model. Importing one registers it; the first is the default."""

from hmmviz.drawing.model import diagram, network

__all__ = ["diagram", "network"]
