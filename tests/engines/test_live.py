"""The player in a real JupyterLab, in every engine."""

import pytest
from browser import open_notebook, run_all
from cases import DIARY
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

SHOW = f"import hmmviz as hv\nhv.show(hv.forward(hv.examples.weather().model, {DIARY}))"
NEW_PLAYER = """async () => {
    const { model, content } = jupyterapp.shell.currentWidget;
    model.cells.get(0).sharedModel.setOutputs([]);
    content.activeCellIndex = 0;
    await jupyterapp.commands.execute("notebook:run-cell");
}"""


@pytest.fixture(scope="module")
def notebook(page, server):
    name = open_notebook(page, server, [SHOW])
    run_all(page)
    yield server.folder / name
    page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.save(); }")


@pytest.fixture
def player(page, notebook):
    """The page, with a new player of the weather diary."""
    page.evaluate(NEW_PLAYER)
    page.at(0)
    return page


def box(player, label):
    return player.find(f'.hmmviz-player input[aria-label="{label}"]')


def holds(player, label, value):
    player.expect(
        f"""() => document.querySelector('.hmmviz-player input[aria-label="{label}"]').value""", value
    )


def test_buttons_cells_and_keys_step(player):
    player.press("Next step")
    player.at(1)
    player.click(player.find(".hv-hotspot", "Rainy, t = 3"))
    player.says("0.02904")
    for key, step in [(Keys.RIGHT, 5), (Keys.PAGE_UP, 4), (Keys.END, 8), (Keys.HOME, 0)]:
        player.type(key)
        player.at(step)


def test_typing_an_entry_and_undoing_it(player):
    player.click(player.find(".hv-hotspot", "Rainy, t = 3"))
    player.at(4)
    player.click(box(player, "Emission B, Rainy, Clean"))
    player.type("3/4", Keys.ENTER)
    player.says("0.026055")
    holds(player, "Emission B, Rainy, Shop", "0.2")
    player.press("Undo")
    player.says("0.02904")


def test_dragging_an_entry(player):
    hand = player.hand().click_and_hold(box(player, "Start π, Rainy"))
    hand.move_by_offset(30, 0).move_by_offset(30, 0).release().perform()
    holds(player, "Start π, Rainy", "0.8")
    player.says("0.08")


def test_switches_menus_and_languages(player):
    player.click(player.find(".hv-hotspot", "Rainy, t = 3"))
    for name, text in [
        ("log", "−3.539"),
        ("raw", "0.02904"),
        ("max", "0.01344"),
        ("日本語", "バックポインタ"),
        ("EN", "point back"),
    ]:
        player.press(name)
        player.says(text)
    Select(player.find("select[aria-label=Notation]")).select_by_visible_text("Rabiner's notation")
    player.says("δ3(Rainy)")


def test_practice_takes_an_answer(player):
    player.press("Practise")
    player.click(box(player, "Your answer"))
    player.type("0.6*0.1", Keys.ENTER)
    player.find(".hmmviz-player", "blank 2 of")


@pytest.mark.parametrize("width", [590, 800, 1000])
def test_the_toolbar_scales_with_the_player(player, width):
    player.evaluate(
        """async width => {
            document.querySelector(".hv-sizer").style.width = `${width}px`;
            for (const frame of [1, 2]) await new Promise(requestAnimationFrame);
        }""",
        width,
    )
    for control in (".hv-tools select", ".hv-tools button"):
        size = player.evaluate("each => parseFloat(getComputedStyle(each).fontSize)", player.find(control))
        assert size == pytest.approx(13 * width / 1136, rel=0.1)
