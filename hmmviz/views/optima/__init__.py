"""Where many restarts end."""
