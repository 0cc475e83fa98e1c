"""What only Jupyter needs: the player as a widget, and the workbench."""
