"""Views of models, results and runs, the canvas that they draw on, and its writers."""
