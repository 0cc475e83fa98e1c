"""exp and log of a row, by their series.

The C library's take one number at a time, and numpy's differ from those in the last place. These need only
arithmetic, so they run on all lanes at once, and give the same bits as numpy or as machine code.
"""

import math

import numpy as np

from hmmviz.arrays import Array

ROUNDER = 1.5 * 2.0**52  # Adding this, then taking it away, rounds a float to a whole number.
LOG2_HIGH, LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # log 2, split so that k × HIGH is exact.


def exp(row: Array) -> Array:
    """e^x for each x ≤ 0, to two units in the last place, and 0 from x = -709 down. It is 2^k · e^r."""
    x = at_least(row, -709.0)
    k = twos(x)
    return _near_zero(_rest(x, k)) * power_of_two(k)


def twos(row: Array) -> Array:
    """The whole k for which 2^k is nearest to e^x."""
    return (row * (1 / math.log(2)) + ROUNDER) - ROUNDER


def leftover(row: Array) -> Array:
    """e^x / 2^`twos`(x). Where x is so far from 0 that this has no digits, it is some number near 1."""
    return _near_zero(at_most(at_least(_rest(row, twos(row)), -0.5), 0.5))


def two_to(row: Array) -> Array:
    """2^k for whole numbers k, which is 0 from -1023 down, and grows no more from 1023 up."""
    return power_of_two(at_most(at_least(row, -1023.0), 1023.0))


def _rest(x: Array, k: Array) -> Array:
    return (x - k * LOG2_HIGH) - k * LOG2_LOW


def _near_zero(r: Array) -> Array:
    """e^r = (even + odd) / (even - odd), which is Padé's approximant of degree 6."""
    v = r * r
    v2 = v * v
    even = (1.0 + 5 / 44 * v) + v2 * (1 / 792 + 1 / 665280 * v)
    odd = r * ((0.5 + 1 / 66 * v) + 1 / 15840 * v2)
    return 1.0 + (odd + odd) / (even - odd)


def log(row: Array) -> Array:
    """log x for each x from 1e-300 to 1e300. With x = 2^k · m, log m = 2 (u + u³/3 + u⁵/5 + ...)."""
    k = exponent(row * math.sqrt(2))
    m = row * power_of_two(0.0 - k)
    u = (m - 1.0) / (m + 1.0)
    v = u * u
    v2 = v * v
    high = (2 / 11 + 2 / 13 * v) + v2 * ((2 / 15 + 2 / 17 * v) + 2 / 19 * v2)
    series = (2 / 3 + 2 / 5 * v) + v2 * ((2 / 7 + 2 / 9 * v) + v2 * high)
    return k * LOG2_HIGH + (2.0 * u + (u * v * series + k * LOG2_LOW))


def at_least(row: Array, lowest: float) -> Array:
    """NaN too becomes `lowest`."""
    return np.fmax(row, lowest)


def at_most(row: Array, highest: float) -> Array:
    return np.fmin(row, highest)


def power_of_two(k: Array) -> Array:
    """2^k, for whole numbers k from -1022 to 1023. For k = -1023 it is 0."""
    return np.ldexp(k > -1023, k.astype(np.int32), dtype=float)


def exponent(row: Array) -> Array:
    """The largest whole k with 2^k ≤ x, for each x above 1e-308."""
    return np.frexp(row)[1] - 1.0
