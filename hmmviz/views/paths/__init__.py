"""All the paths behind a sequence, and one of them."""
