"""A run of EM: its progress, its updates, its counts and its fit."""
