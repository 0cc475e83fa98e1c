"""A run and its restarts in a real JupyterLab."""

import re

from browser import chromium, jupyter, open_notebook, run_all
from playwright.sync_api import expect

CELLS = [
    "import hmmviz as hv\nmodel, diary = hv.examples.ice_cream()\nhv.show(hv.baum_welch(model, diary))",
    "hv.show(hv.restarts(2, diary, n=12, progress=False))",
]
expect.set_options(timeout=20_000)


def test_clicks_on_parameters_the_landscape_and_restarts(tmp_path):
    with chromium() as tabs, jupyter(tmp_path) as server:
        page = tabs.new_page()
        open_notebook(page, server, CELLS)
        run_all(page)
        player, search = (page.locator(".hmmviz-player").nth(place) for place in range(2))
        status = player.get_by_role("status")

        player.locator(".hv-hotspot", has_text="Cold → Hot").click()
        expect(status).to_contain_text("expected moves from Cold to Hot")
        player.get_by_role("button", name="Edit the start").click()
        entry = player.locator(".hv-of-transition input").first
        entry.fill("1")
        entry.press("Enter")
        expect(status).to_contain_text("stays 0 for ever")
        player.get_by_role("button", name="Undo").click()
        expect(status).to_contain_text("expected moves from Cold to Hot")

        player.get_by_role("button", name="landscape").click()
        player.get_by_label("Up", exact=True).select_option(label="↕ 3 | Cold")
        expect(player.locator(".hv-picture")).to_contain_text("no model")
        plane = player.locator(".hv-pick")
        box = plane.bounding_box()
        plane.click(position={"x": 0.9 * box["width"], "y": 0.1 * box["height"]})  # Outside the triangle.
        expect(player.locator(".hv-picture")).to_contain_text("2 starts")
        player.get_by_role("button", name="First step").click()
        expect(status).to_contain_text(re.compile(r"\(1\)=0\.(49|50).*\(3\)=0\.(49|50)"))

        search.locator(".hv-hotspot", has_text="optimum 2").click(position={"x": 20, "y": 20})
        expect(search.get_by_role("status")).to_contain_text("2.79 below the best")
        search.get_by_role("button", name="Open its best run").click()
        expect(search.get_by_role("status")).to_contain_text("E-step")
        search.get_by_role("button", name="Last step").click()
        expect(search.get_by_role("status")).to_contain_text("−34.351")
        search.get_by_role("button", name="States…").click()
        name = search.locator(".hv-labels input").first
        name.fill("Chilly")
        name.press("Enter")
        expect(search.locator(".hv-picture")).to_contain_text("Chilly")
        expect(search.locator(".hv-picture")).to_contain_text("12 starts")
        search.get_by_role("button", name="States…").click()
        search.get_by_role("button", name="optima").click()
        expect(search.get_by_role("status")).to_contain_text("2.79 below the best")
        expect(search.locator(".hv-picture")).to_contain_text("Chilly")
        assert tabs.blocked == [] and tabs.errors == []
