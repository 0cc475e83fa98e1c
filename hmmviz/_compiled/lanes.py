"""Arithmetic on one chunk, so that a function of `series.py` writes its own machine code as it runs."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from llvmlite import ir

from hmmviz._compiled import series
from hmmviz._compiled.registers import DOUBLE, INDEX, Chunks

BIAS = 2.0**52 + 1023  # Adding this to a whole number leaves its biased exponent in the float's last bits.


def _operator(instruction: str, order: int = 1) -> Callable[["Lanes", Any], "Lanes"]:
    def apply(self: "Lanes", other: Any) -> "Lanes":
        return self._like(getattr(self.builder, instruction)(*(self.value, self._of(other))[::order]))

    return apply


class Lanes:
    """A chunk, whose operators write instructions."""

    def __init__(self, chunks: Chunks, value: Any) -> None:
        self.chunks, self.builder, self.value = chunks, chunks.builder, value

    __add__ = __radd__ = _operator("fadd")
    __mul__ = __rmul__ = _operator("fmul")
    __sub__, __rsub__, __truediv__ = _operator("fsub"), _operator("fsub", -1), _operator("fdiv")

    def __abs__(self) -> "Lanes":
        return self._from_bits(self.builder.and_(self._bits(), self._whole(2**63 - 1)))

    def through(self, function: Any) -> Any:
        """The chunk that a function of `series.py` makes of this one."""
        return _SERIES[function.__name__](self).value

    def at_least(self, lowest: float) -> "Lanes":
        return self._bounded(">", self._of(lowest))

    def at_most(self, highest: float) -> "Lanes":
        return self._bounded("<", self._of(highest))

    def _bounded(self, sign: str, bound: Any) -> "Lanes":
        is_within = self.builder.fcmp_ordered(sign, self.value, bound)
        return self._like(self.builder.select(is_within, self.value, bound))

    def power_of_two(self) -> "Lanes":
        return self._from_bits(self.builder.shl((self + BIAS)._bits(), self._whole(52)))

    def exponent(self) -> "Lanes":
        field = self.builder.lshr(self._bits(), self._whole(52))
        return self._from_bits(self.builder.or_(field, self._like(self._of(2.0**52))._bits())) - BIAS

    def _like(self, value: Any) -> "Lanes":
        return Lanes(self.chunks, value)

    def _of(self, other: Any) -> Any:
        return (
            other.value if isinstance(other, Lanes) else self.value.type([DOUBLE(other)] * self.chunks.lanes)
        )

    def _whole(self, number: int) -> Any:
        return self.chunks.repeat(INDEX(number))

    def _bits(self) -> Any:
        return self.builder.bitcast(self.value, ir.VectorType(INDEX, self.chunks.lanes))

    def _from_bits(self, bits: Any) -> "Lanes":
        return self._like(self.builder.bitcast(bits, self.value.type))


# The functions of `series.py`, in which a method of `Lanes` takes the place of its namesake.
_SERIES = dict(vars(series))
_SERIES.update(
    (name, vars(Lanes).get(name) or FunctionType(each.__code__, _SERIES))
    for name, each in vars(series).items()
    if isinstance(each, FunctionType)
)
