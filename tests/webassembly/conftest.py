import sys
from pathlib import Path

# The scenarios are imported by their plain names, here as in Pyodide.
sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[1] / "practice")]
