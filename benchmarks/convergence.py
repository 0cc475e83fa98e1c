"""Time the views of EM on the ice-cream diary in a real JupyterLab, beside a step of the forward trellis.

python benchmarks/convergence.py
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import hmmviz as hv
from hmmviz.drawing.view import view_of
from hmmviz.player.frames import frame

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import chromium, open_notebook, run_all
from player import TIMER, course_server, median

SETUP = """
import itertools, hmmviz as hv
model, diary = hv.examples.ice_cream()
run, seeds = hv.baum_welch(model, diary, max_iter=20, tol=None), itertools.count()
"""
VIEWS = ("progress", "updates", "trellis", "fit", "landscape")
# Each makes a new run, so that nothing is remembered from the time before.
CELLS = {
    "A 100×100 landscape": "hv.show(hv.baum_welch(model, diary), view='landscape')",
    "50 restarts": "hv.show(hv.restarts(2, diary, n=50, seed=next(seeds)))",
}
REPEATS = 5


def drawing_time(view):
    """Milliseconds of processor time to make a frame, which the player spends ahead of the click."""
    times = []
    for step in range(20):
        began = time.process_time()
        frame(view, step, live=True)
        times.append(1000 * (time.process_time() - began))
    return statistics.median(times)


def main():
    model, diary = hv.examples.ice_cream()
    run = hv.baum_welch(model, diary, max_iter=20, tol=None)
    views = [view_of(hv.forward(model, diary)), *(view_of(run, name) for name in VIEWS)]
    drawn = [drawing_time(view) for view in views]
    players = ["hv.show(hv.forward(model, diary))", *(f"hv.show(run, view={name!r})" for name in VIEWS)]
    with tempfile.TemporaryDirectory() as folder, chromium() as tabs, course_server(folder) as server:
        page = tabs.new_page()
        open_notebook(page, server, [SETUP, *players, *CELLS.values()])
        run_all(page)
        clicks = [median(page, cell, ".hv-next") for cell in range(1, len(players) + 1)]
        seconds = {}
        for cell, name in enumerate(CELLS, len(players) + 1):
            times = []
            for _ in range(REPEATS):
                page.wait_for_timeout(2500)  # The last player finishes fetching ahead.
                times.append(page.evaluate(TIMER, [cell, "run"]) / 1000)
            seconds[name] = statistics.median(times)
    print("| A step of | Click to frame, ms | Against forward | Drawing it ahead, ms |\n|---|--:|--:|--:|")
    for name, click, drawing in zip(("forward", *VIEWS), clicks, drawn, strict=True):
        print(f"| `{name}` | {click:.0f} | {click / clicks[0]:.1f}× | {drawing:.0f} |")
    print("\n| Running the cell to its first frame | Seconds |\n|---|--:|")
    for name, value in seconds.items():
        print(f"| {name} | {value:.2f} |")


if __name__ == "__main__":
    main()
