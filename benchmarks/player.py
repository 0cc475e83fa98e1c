"""Time the player in a real JupyterLab, from a click to the new frame, beside a plain `interact` redraw.

python benchmarks/player.py
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import chromium, jupyter, open_notebook, run_all

SETUP = """
import numpy as np, hmmviz as hv
def problem(n, length):
    rng = np.random.default_rng(0)
    model = hv.HMM(start=rng.dirichlet(np.ones(n)), transition=rng.dirichlet(np.ones(n), n),
                   emission=rng.dirichlet(np.ones(3), n))
    return model, rng.integers(3, size=length)
model, y = problem(3, 8)
"""

# The usual approach: pyplot draws the trellis again for each position of a slider.
REDRAW = """
import ipywidgets, matplotlib.pyplot as plt
alpha = hv.forward(model, y).alpha
def draw(step):
    figure, ax = plt.subplots(figsize=(10, 4))
    for t in range(8):
        ax.text(t, 2.6, str(y[t]), ha="center")
        for i in range(3):
            text = f"{alpha[t, i]:.3g}" if 3 * t + i <= step else ""
            ax.text(t, i, text, ha="center", va="center", bbox=dict(boxstyle="round", fc="w"))
            for j in range(3 * (t > 0)):
                colour = "red" if 3 * t + i == step else "0.8"
                ax.annotate("", (t - 0.25, i), (t - 0.75, j), arrowprops=dict(arrowstyle="->", color=colour))
    ax.set(xlim=(-0.5, 7.5), ylim=(3, -0.5), yticks=range(3), title=f"step {step}")
    plt.show()
slider, more = ipywidgets.IntSlider(0, 0, 23), ipywidgets.Button(description="More")
more.on_click(lambda _: setattr(slider, "value", (slider.value + 1) % 24))
display(more)
ipywidgets.interact(draw, step=slider);
"""

# Do something, wait for new content under `root`, and stop the clock in the animation frame that shows it.
TIMER = """async ([index, action]) => {
    const root = document.querySelectorAll(".jp-Cell")[index].querySelector(".jp-OutputArea");
    const content = () => root.querySelector(".hv-picture svg, img");
    const old = content(), began = performance.now();
    const changed = new Promise(done => {
        const watcher = new MutationObserver(() => {
            if (content() && content() !== old) { watcher.disconnect(); done(); }
        });
        watcher.observe(root, { childList: true, subtree: true });
    });
    if (action === "run") {
        jupyterapp.shell.currentWidget.content.activeCellIndex = index;
        jupyterapp.commands.execute("notebook:run-cell");
    } else if (action === "edit") {
        const input = root.querySelector(".hv-of-transition input");
        input.value = (0.2 + 0.6 * Math.random()).toFixed(3);
        input.dispatchEvent(new Event("input"));
        input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    } else root.querySelector(action).click();
    await changed;
    await content().decode?.();
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""
CLICKS = 20
PAUSE = 400  # ms between clicks


def median(page, cell, action):
    page.locator(".jp-Cell").nth(cell).locator(".jp-OutputArea").first.scroll_into_view_if_needed()
    page.wait_for_timeout(1000)
    times = []
    for _ in range(CLICKS):
        times.append(page.evaluate(TIMER, [cell, action]))
        page.wait_for_timeout(PAUSE)
    return statistics.median(times)


def first_view(tabs, server, code):
    """Seconds from running a new kernel's first cell to its player."""
    page = tabs.new_page()
    open_notebook(page, server, [code])
    seconds = page.evaluate(TIMER, [0, "run"]) / 1000
    page.close()
    return seconds


def main():
    scratch = Path(tempfile.mkdtemp())
    caches = {"NUMBA_CACHE_DIR": str(scratch / "numba"), "MPLCONFIGDIR": str(scratch / "matplotlib")}
    large = SETUP + "hv.show(hv.forward(*problem(20, 10_000)), step=100_000)"
    with chromium() as tabs, jupyter(scratch, env=caches) as server:
        opening = {
            "A lesson's first view, empty font and compiler caches": "import hmmviz as hv\n"
            "hv.show(hv.forward(*hv.examples.weather()))",
            "20 states × 10,000 steps, new kernel, empty compiler cache": large,
            "20 states × 10,000 steps, new kernel": large,
        }
        seconds = {name: first_view(tabs, server, code) for name, code in opening.items()}
        page = tabs.new_page()
        run = "hv.show(hv.baum_welch(*hv.examples.ice_cream(), max_iter=20, tol=None))"
        open_notebook(page, server, [SETUP, REDRAW, "hv.show(hv.forward(model, y))", run, large])
        run_all(page)
        usual = median(page, 1, "button")
        rows = {
            "pyplot redraw under `interact`": usual,
            "Step": median(page, 2, ".hv-next"),
            "Edit": median(page, 2, "edit"),
            "Step of Baum-Welch on the ice-cream diary": median(page, 3, ".hv-next"),
            "Step, 20 states × 10,000 steps": median(page, 4, ".hv-next"),
        }
        seconds["20 states × 10,000 steps, running kernel"] = page.evaluate(TIMER, [4, "run"]) / 1000
    print("| Click to frame | Median, ms | Quicker by |\n|---|--:|--:|")
    for name, time in rows.items():
        print(f"| {name} | {time:.0f} | {usual / time:.1f}× |")
    print("\n| Running the cell to its first frame | Seconds |\n|---|--:|")
    for name, time in seconds.items():
        print(f"| {name} | {time:.1f} |")


if __name__ == "__main__":
    main()
