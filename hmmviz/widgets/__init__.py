"""The player, its editor and the exercises, in a notebook."""

from hmmviz.widgets.player import Player, show

__all__ = ["Player", "show"]
