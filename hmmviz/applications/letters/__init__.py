"""Learning the vowels from letters alone."""
