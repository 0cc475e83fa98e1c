"""A player that needs no kernel and no network: as a page, or as a part of one."""

import json
from collections.abc import Iterable
from html import escape

from hmmviz.drawing import fonts
from hmmviz.drawing.theme import COLOURS
from hmmviz.drawing.view import View
from hmmviz.player.frames import frame, outline, script, stylesheet

_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ display: grid; align-items: center; min-height: 100vh; margin: 0 }}
html {{ color-scheme: light dark; background: light-dark({light}, {dark}) }}
</style>
<body class="hv-alone">
{player}
<script>document.querySelector(".hmmviz-player").focus()</script>
</body>
</html>
"""


def fragment(view: View, steps: Iterable[int], start: int) -> str:
    """HTML that holds a player with these steps, open at `start`."""
    state = outline(view, start, live=False) | {"frames": [frame(view, step, live=False) for step in steps]}
    # With no "<" left in it, nothing in a label can end the script.
    data = json.dumps(state, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    code = f'useFont("{fonts.subset(fonts.scarce(data))}");\nnew Player(host, {data});'
    module = f"((host) => {{\n{script()}\n{code}\n}})(document.currentScript.parentElement)"
    return f"<div><style>{stylesheet()}</style><script>{module}</script></div>"


def page(view: View, steps: Iterable[int], start: int) -> str:
    """A whole document whose player fills the window."""
    (light, dark), player = COLOURS["paper"], fragment(view, steps, start)
    return _PAGE.format(
        language=view.language, title=escape(view.heading), light=light, dark=dark, player=player
    )
