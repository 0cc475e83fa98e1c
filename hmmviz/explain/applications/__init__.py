"""The words and formulas for each step of the four applications."""
