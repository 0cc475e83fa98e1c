"""The player: its frames, its controls, its editor and its front end. None of it depends on Jupyter."""
