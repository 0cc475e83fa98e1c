"""The practice mode of the player, worksheets, and pictures of a learner's own work."""

from hmmviz.drawing.practice.player import PracticeView, practice_of, practice_view

__all__ = ["PracticeView", "practice_of", "practice_view"]
