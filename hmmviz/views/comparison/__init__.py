"""Fits with different numbers of states."""
