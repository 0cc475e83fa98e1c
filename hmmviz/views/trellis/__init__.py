"""Forward, backward and Viterbi, one cell at a time."""
