"""The player, its editor and the exercises, in a notebook."""
