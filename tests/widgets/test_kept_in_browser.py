"""A player's work outlives its page, its kernel and its server, under plain Jupyter."""

import base64
import json
import shutil
from contextlib import suppress

import pytest
from browser import chromium, finished, jupyter, kernel_answers, open_notebook, run_all, save_notebook
from cases import WEATHER
from players import at, enter, kernel, press, run_cell, says, settled
from playwright.sync_api import expect

import hmmviz as hv
from hmmviz.drawing.view import view_of
from hmmviz.explain.wording import Wording
from hmmviz.export import notebooks, pictures

SHOW = "hv.show(hv.forward(*hv.examples.weather()))"
CELLS = [
    f"import hmmviz as hv\nfirst, second = {SHOW}, {SHOW}",
    SHOW,
    "hv.practise(hv.forward(*hv.examples.weather()))",
]
START = "Start π, Rainy"
PANEL = "jupyterapp.shell.currentWidget"


@pytest.fixture(scope="module")
def tabs():
    with chromium() as tabs:
        yield tabs


def players(page, count):
    found = page.locator(".hmmviz-player")
    expect(found).to_have_count(count)
    return found.all()


def offers(page, expected):
    bars = page.locator(".hv-offer")
    expect(bars).to_have_count(len(expected))
    for bar, text in zip(bars.all(), expected, strict=True):
        expect(bar).to_contain_text(text) if text else expect(bar).to_be_empty()


def written(page, path):
    """The file's cells, once it holds the latest work and a still of every player."""
    for _ in range(300):
        page.wait_for_timeout(100)
        if not page.evaluate(f"{PANEL}.model.dirty"):
            with suppress(ValueError):  # It may be in the middle of being written.
                if all_pictured(cells := json.loads(path.read_text("utf-8"))["cells"]):
                    return cells
    pytest.fail("The notebook was not saved with its stills.")


def saved(page, path):
    save_notebook(page)
    return written(page, path)


def all_pictured(cells):
    return all(output["data"].keys() == {"image/png", "text/plain"} for c in cells for output in c["outputs"])


def counts(cells):
    return [len(cell["metadata"].get("hmmviz", {}).get("work", [])) for cell in cells]


def test_work_is_saved_and_offered_back_here_and_on_another_machine(tabs, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir(), there.mkdir()
    with jupyter(here) as server:
        page = tabs.new_page()
        path = here / open_notebook(page, server, CELLS)
        run_all(page)
        _, second, _, exercise = players(page, 4)
        enter(exercise, "Your answer", "0.06")
        enter(second, START, "0.25")
        settled(second), settled(exercise)
        second.get_by_label("Observations").fill("Clean Walk")
        # The save begins before the kernel answers.
        finished(page, f"() => (document.activeElement.blur(), {PANEL}.context.save())")
        cells = written(page, path)
        assert counts(cells) == [1, 0, 1]
        edited = view_of(hv.forward(WEATHER.replace(start=[0.25, 0.75]), ["Clean", "Walk"]))
        still = pictures.still(edited, 0, Wording()("still.edited"))
        assert base64.b64decode(cells[0]["outputs"][1]["data"]["image/png"]) == still
        press(second, "Next step")  # Saving has left the player as it was.
        at(second, 1)
        expect(page.locator(".jp-Dialog")).to_have_count(0)

        page.evaluate(f"void {PANEL}.sessionContext.restartKernel()")
        expect(second.get_by_role("alert")).to_contain_text("was restarted")
        expect(second.get_by_role("alert")).to_contain_text("offered back")
        expect(second.get_by_label(START)).to_be_disabled()
        expect(exercise.get_by_label("Your answer")).to_be_disabled()
        kernel_answers(page)

        open_notebook(page, server, path.name)
        expect(page.locator(".jp-OutputArea img")).to_have_count(4)
        run_all(page)
        offers(page, ["", "edited model, observations", "", "practice answers"])
        # Neither a save nor a new edit, before the offer is taken, costs the saved work.
        enter(players(page, 4)[1], START, "0.9")
        settled(players(page, 4)[1])
        assert counts(saved(page, path)) == [2, 0, 1]
        shutil.copy(path, there / "renamed.ipynb")
    expect(players(page, 4)[0].get_by_role("alert")).to_be_visible()
    page.close()

    with jupyter(there, "notebook") as server:
        page = tabs.new_page()
        open_notebook(page, server, "renamed.ipynb")
        expect(page.locator(".jp-OutputArea img")).to_have_count(4)
        run_all(page)
        _, second, _, exercise = players(page, 4)
        second.get_by_role("button", name="Discard").dblclick()
        expect(second.get_by_label("When it was saved")).to_have_count(0)
        press(second, "Restore")
        expect(second.get_by_label(START)).to_have_value("0.25")
        assert kernel(page, "second.observations, len(first.observations)") == "(['Clean', 'Walk'], 3)"
        press(exercise, "Restore")
        expect(exercise).to_contain_text("blank 2 of")
        offers(page, [""] * 4)
        press(second, "Reset")
        settled(second)
        assert counts(saved(page, there / "renamed.ipynb")) == [0, 0, 1]
        page.close()
    notebook = notebooks.read(there / "renamed.ipynb")
    assert any("saved from a player" in fault for fault in notebooks.faults(notebook))


def test_a_player_says_when_it_is_cut_off_and_when_its_kernel_dies(tabs, tmp_path):
    with jupyter(tmp_path) as server:
        page = tabs.new_page()
        sockets = []
        page.route_web_socket("**/channels*", lambda socket: sockets.append(socket) or connect(socket))

        def connect(socket):
            socket.connect_to_server() if online else socket.close()

        online = True
        open_notebook(page, server, [f"import hmmviz as hv, os\n{SHOW}"])
        run_all(page)
        (player,) = players(page, 1)
        online = False
        for socket in list(sockets):
            socket.close()
        expect(player.get_by_role("alert")).to_contain_text("connection to Jupyter is lost")
        expect(player.get_by_label(START)).to_be_disabled()
        online = True
        page.evaluate(f"void {PANEL}.sessionContext.session.kernel.reconnect()")
        expect(player.get_by_role("alert")).to_be_hidden()
        enter(player, START, "0.25")
        says(player, "0.025")

        page.evaluate(f"void {PANEL}.sessionContext.session.kernel.requestExecute({{ code: 'os._exit(1)' }})")
        expect(player.get_by_role("alert")).to_contain_text("kernel died")
        press(page, "Ok")
        kernel_answers(page)
        run_cell(page, 0)
        press(player, "Restore")
        says(player, "0.025")
        # The cell is run again before the notebook has heard of the last edit.
        player.get_by_label(START).fill("0.35")
        finished(
            page, "() => (document.activeElement.blur(), jupyterapp.commands.execute('notebook:run-cell'))"
        )
        press(player, "日本語")
        page.wait_for_function(f"JSON.stringify({PANEL}.model.cells.get(0).metadata).includes('0.35')")
        press(player, "復元")
        says(player, "0.035")
        press(player, "EN")
        settled(player)
        page.evaluate(f"void {PANEL}.sessionContext.shutdown()")
        expect(player.get_by_role("alert")).to_contain_text("has stopped. Start a kernel")
        page.close()


def test_a_hurried_hand_loses_nothing(tabs, tmp_path):
    with jupyter(tmp_path) as server:
        page = tabs.new_page()
        held = None  # While this is a list, the kernel hears nothing, as if it were busy.

        def connect(socket):
            far = socket.connect_to_server()
            socket.on_message(lambda each: far.send(each) if held is None else held.append((far, each)))

        page.route_web_socket("**/channels*", connect)
        path = tmp_path / open_notebook(page, server, [f"import hmmviz as hv\nplayer = {SHOW}", CELLS[2]])
        run_all(page)
        player, exercise = players(page, 2)

        held = []
        player.get_by_label(START).fill("0.25")
        with page.expect_response(lambda reply: reply.request.method == "POST" and "checkpoint" in reply.url):
            page.keyboard.press("Control+s")
        assert page.evaluate(f"{PANEL}.model.dirty")
        late, held = held, None
        for far, message in late:
            far.send(message)
        assert written(page, path)[0]["metadata"]["hmmviz"]["work"][0]["work"]["model"]["start"][0] == 0.25

        # A late reply rebuilds the boxes in another language, while a hand is in the middle of a text.
        box = player.locator("input:focus")
        for label, language, begun, rest, value in [
            (START, "日本語", "0.", "75", "player.model.start[0].item()"),
            (None, "EN", "Walk Sh", "op", "player.observations"),
        ]:
            before, held = kernel(page, value), []
            press(player, language)
            (player.get_by_label(label) if label else player.locator(".hv-field input").first).fill(begun)
            late, held = held, None
            for far, message in late:
                far.send(message)
            settled(player)
            expect(player).to_have_attribute("lang", "ja" if label else "en")
            expect(box).to_have_value(begun)
            assert kernel(page, value) == before
            page.keyboard.type(rest + "\n")
            settled(player)
        assert kernel(page, "player.model.start[0].item(), player.observations") == "(0.75, ['Walk', 'Shop'])"

        enter(player, "Observations", "Walk Swim Swim")
        says(player, "not a symbol")
        press(player, "States…")
        press(player, "Add a symbol")
        new = player.locator(".hv-labels").last.get_by_role("textbox").nth(3)
        new.fill("Swim")
        player.get_by_label("Observations").press("Enter")
        settled(player)
        assert kernel(page, "player.observations") == "['Walk', 'Swim', 'Swim']"

        press(player, "Present")
        expect(page.locator(".hv-presenting")).to_have_count(1)
        for key in ("Shift+Enter", "Control+Enter", "ArrowRight"):
            page.keyboard.press(key)
        at(player, 1)
        reload = "each => each.dispatchEvent(new KeyboardEvent('keydown', { key: 'F5', cancelable: true }))"
        assert not player.evaluate(reload)
        press(player, "Leave")
        assert kernel(page, "player.observations") == "['Walk', 'Swim', 'Swim']"

        enter(exercise, "Your answer", "0.06")
        expect(exercise).to_contain_text("blank 2 of")
        press(exercise, "Start again")
        expect(exercise).to_contain_text("blank 1 of")
        press(exercise, "Restore")
        expect(exercise).to_contain_text("blank 2 of")

        page.evaluate(f"{PANEL}.content.activeCellIndex = 0")
        for command in ("merge-cell-below", "undo-cell-action"):
            page.evaluate(f"jupyterapp.commands.execute('notebook:{command}')")
        assert counts(page.evaluate(f"{PANEL}.model.toJSON().cells")) == [1, 1]
        page.close()
