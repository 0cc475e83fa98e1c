"""Filtering, smoothing and Viterbi side by side."""
