"""How the recursions run: as numpy while the work is small, and as machine code once it is not.

A recursion is written once, as a loop over steps whose body works on whole rows of N states.
`rows.py` defines the operations on rows, `kernel.py` decides when to compile, and `machine.py` tells
numba how to keep a row in the processor's vector registers. Nothing here is particular to HMMs.
"""
