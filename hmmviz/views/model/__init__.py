"""A model as a diagram, as a network, and as a way to draw data."""
