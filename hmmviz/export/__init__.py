"""Views and models as files: HTML, PDF, GIF, SVG, PNG and JSON, worksheets, and the static site."""

from hmmviz.export.models import load
from hmmviz.export.saving import save

__all__ = ["load", "save"]
