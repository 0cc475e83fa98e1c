"""Finding the regions of a genome."""
