"""Views and models as files: HTML, PDF, GIF, SVG, PNG and JSON, worksheets, and the static site."""

from hmmviz.export.saving import save
from hmmviz.model.document import load
