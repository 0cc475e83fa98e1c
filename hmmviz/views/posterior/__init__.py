"""γ in its cell, and ξ on its arrow."""
