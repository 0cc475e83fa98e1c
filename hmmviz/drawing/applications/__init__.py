"""Views of the four applications."""
