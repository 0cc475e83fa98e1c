"""The player changes only what differs between two frames, and must end with what it would draw afresh."""

from browser import chromium, jupyter, open_notebook, run_all
from players import at, enter, kernel, press, settled
from playwright.sync_api import expect

import hmmviz as hv

PARTS = ".hv-picture, .hv-formulas, .hv-spoken, .hv-sentence"
CONTENT = "parts => parts.map(part => [part.outerHTML, part.firstChild.value])"
# Highlighting a match puts its text in a new element, and taking the highlight off leaves a new text node.
SEARCH = """(terms, wrap) => terms.forEach(term => {
    const mark = Object.assign(document.createElement("mark"), { className: "found" });
    mark.textContent = term.textContent;
    term.replaceChildren(wrap ? mark : mark.firstChild);
})"""
SHOW_AGAIN = """() => {
    const { outputs } = jupyterapp.shell.currentWidget.model.cells.get(0);
    outputs.add(outputs.get(0).toJSON());
}"""


def test_a_frame_is_the_same_from_whichever_step_it_is_reached(tmp_path):
    result = hv.viterbi(*hv.examples.ice_cream())
    with chromium() as tabs:
        page = tabs.new_page()
        player, seen = page.locator(".hmmviz-player"), {}
        for route in ([0, 7, 40, 7, 0], [40], [7]):
            page.goto(hv.save(result, tmp_path / f"{route[0]}.html", route[0], [0, 7, 40]).as_uri())
            for step in route:
                player.locator(".hv-slider").fill(str([0, 7, 40].index(step)))
                at(player, step)
                markup = player.locator(PARTS).evaluate_all("parts => parts.map(part => part.innerHTML)")
                assert seen.setdefault(step, markup) == markup
        assert len(set(map(tuple, seen.values()))) == 3 and tabs.errors == []


def test_a_formula_follows_the_step_after_a_search_has_replaced_its_texts(tmp_path):
    result = hv.forward(*hv.examples.ice_cream())
    with chromium() as tabs:
        page = tabs.new_page()
        player, formulas = page.locator(".hmmviz-player"), page.locator(".hv-formulas")
        page.goto(hv.save(result, tmp_path / "fresh.html", 7, [7]).as_uri())
        expected = formulas.text_content()
        for wrap in (False, True):
            page.goto(hv.save(result, tmp_path / "searched.html", 4, range(4, 8)).as_uri())
            for step in (5, 6, 7):
                formulas.locator("mn, mtext").evaluate_all(SEARCH, wrap and step == 7)
                player.locator(".hv-next").click()
                at(player, step)
            assert formulas.text_content() == expected


def test_an_edited_player_holds_what_a_new_view_of_it_holds(tmp_path):
    code = "import hmmviz as hv\nplayer = hv.show(hv.forward(*hv.examples.weather()), step=3)"
    with chromium() as tabs, jupyter(tmp_path) as server:
        page = tabs.new_page()
        open_notebook(page, server, [code])
        run_all(page)
        players = page.locator(".hmmviz-player")
        edited = players.first
        entry = edited.locator(".hv-of-transition input").first
        for text in ("0.25", "0", "1", "1e-30", "0.5"):
            entry.fill(text)
            entry.press("Enter")
            settled(edited)
            expect(entry).to_be_focused()
        for name in ('a="b" <i>', "&amp; />", "plain", '"><img src=x>'):
            action = {"id": 0, "kind": "act", "name": "rename", "value": ["states", 1, name]}
            kernel(page, f"player.answer({action})")
            expect(edited.locator(".hv-picture text", has_text=name[:4]).first).to_be_visible()
            expect(edited.locator(".hv-formulas")).to_contain_text(name)
            expect(edited.locator("img, .hv-picture i, .hv-formulas i")).to_have_count(0)
        enter(edited, "Observations", "Clean ? Walk Walk")
        settled(edited)
        press(edited, "Undo")
        settled(edited)
        expect(edited.locator(".hv-spoken thead th")).to_have_count(3)
        page.evaluate(SHOW_AGAIN)
        expect(players).to_have_count(2)
        players.last.scroll_into_view_if_needed()
        expect(players.last).to_have_attribute("data-room", edited.get_attribute("data-room"))
        old, new = (each.locator(f"{PARTS}, .hv-entry").evaluate_all(CONTENT) for each in players.all())
        assert old == new and tabs.errors == []
