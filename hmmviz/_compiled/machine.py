"""The operations of `rows.py` as machine code."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from hmmviz._compiled.registers import DOUBLE, INDEX, LANE, Chunks
from hmmviz.arrays import LOWEST, TIE


class Emitter(Chunks):
    """Writes the instructions of each operation. Most do what their namesakes in `rows.py` do."""

    def dot(self, row: Any, table: Any) -> Any:
        b = self.builder
        return self._fold(row, table, -0.0, lambda so_far, x, entries, *_: b.fadd(so_far, b.fmul(x, entries)))

    def max_plus(self, row: Any, table: Any) -> Any:
        add = self.builder.fadd
        return self._fold(
            row, table, -math.inf, lambda best, x, entries, *_: self._max(add(x, entries), best)
        )

    def first_to_reach(self, row: Any, table: Any, goal: Any) -> Any:
        b, goals = self.builder, self.split(goal)

        def step(found: Any, x: Any, entries: Any, i: Any, chunk: int) -> Any:
            reached = b.fcmp_ordered(">=", b.fadd(x, entries), goals[chunk])
            return b.select(reached, self.repeat(b.sitofp(i, DOUBLE)), found)

        return self._fold(row, table, 0.0, step, backwards=True, registers=6)

    def log_dot(self, row: Any, table: Any) -> Any:
        add = self.builder.fadd
        return self._fold(
            row, table, -math.inf, lambda so_far, x, entries, *_: self._add_in_logs(so_far, add(x, entries))
        )

    def log_total(self, row: Any) -> Any:
        b, single = self.builder, Emitter(self.builder, 1)
        entries, so_far = self._in_memory(row), cgutils.alloca_once_value(b, single.repeat(DOUBLE(-math.inf)))
        with cgutils.for_range(b, INDEX(self.width)) as i:
            b.store(single._add_in_logs(b.load(so_far), single.repeat(self._entry(entries, i.index))), so_far)
        return b.extract_element(b.load(so_far), LANE(0))

    def add_outer(self, table: Any, left: Any, right: Any) -> None:
        b, entries, parts = self.builder, self._in_memory(left), self.split(right)
        with cgutils.for_range(b, INDEX(self.width)) as i:
            x, address = self.repeat(self._entry(entries, i.index)), self.address(table, i.index)
            pairs = zip(self.load(address), parts, strict=True)
            self.store([b.fadd(old, b.fmul(x, part)) for old, part in pairs], address)

    def read(self, table: Any, t: Any) -> Any:
        return self.join(self.load(self.address(table, t)))

    def write(self, table: Any, t: Any, row: Any) -> None:
        parts = self.split(row)
        if self.entry != DOUBLE:  # Back-pointers are kept as small whole numbers.
            whole, small = ir.VectorType(LANE, self.lanes), ir.VectorType(self.entry, self.lanes)
            parts = [self.builder.trunc(self.builder.fptosi(part, whole), small) for part in parts]
        self.store(parts, self.address(table, t))

    def write_rescaled(self, trellis: Any, t: Any, row: Any) -> None:
        """`Trellis.__setitem__`."""
        scale = self.log_total(row) if trellis._fe_type.sums_to_one else self.largest(row)
        self.builder.store(scale, self.at(trellis.second, t))
        self.write(trellis.rows, t, self.each(self.builder.fsub, row, self.at_least(scale, DOUBLE(LOWEST))))

    def total(self, row: Any) -> Any:
        entries = self._in_memory(row)
        return reduce(self.builder.fadd, (self._entry(entries, INDEX(i)) for i in range(self.width)))

    def largest(self, row: Any) -> Any:
        return self._knock_out(row, self._max)

    def smallest(self, row: Any) -> Any:
        return self._knock_out(row, self._min)

    def tied_with(self, best: Any) -> Any:
        b = self.builder
        fixed, relative = self.repeat(DOUBLE(TIE)), self.repeat(DOUBLE(TIE / 100))
        return self.each(lambda x: b.fsub(x, b.fadd(fixed, b.fmul(relative, self._max(x, b.fneg(x))))), best)

    def first_tied(self, row: Any) -> Any:
        b, entries = self.builder, self._in_memory(row)
        goal = b.extract_element(self.split(self.tied_with(self.largest(row)))[0], LANE(0))
        found = cgutils.alloca_once_value(b, INDEX(0))
        with cgutils.for_range(b, INDEX(self.width)) as counter:
            i = b.sub(INDEX(self.width - 1), counter.index)
            b.store(b.select(b.fcmp_ordered(">=", self._entry(entries, i), goal), i, b.load(found)), found)
        return b.load(found)

    def power_of_two(self, exponents: Any) -> Any:
        # Adding 2^52 leaves the biased exponent in a float's last bits; the shift moves it to its field.
        b, bias, shift = self.builder, self.repeat(DOUBLE(2.0**52 + 1023)), self.repeat(INDEX(52))
        return self.each(
            lambda k: b.bitcast(b.shl(b.bitcast(b.fadd(k, bias), shift.type), shift), k.type), exponents
        )

    def at_least(self, row: Any, lowest: Any) -> Any:
        return self.each(self._max, row, lowest)

    def _max(self, x: Any, y: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", x, y), x, y)

    def _min(self, x: Any, y: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered("<", x, y), x, y)

    def _knock_out(self, row: Any, pick: Callable[[Any, Any], Any]) -> Any:
        def winner(field: list[Any]) -> Any:
            half = len(field) // 2
            return pick(winner(field[:half]), winner(field[half:])) if half else field[0]

        chunk = winner(self.split(row))
        return winner([self.builder.extract_element(chunk, LANE(lane)) for lane in range(self.lanes)])

    def _in_memory(self, row: Any) -> Any:
        place = cgutils.alloca_once(self.builder, ir.ArrayType(DOUBLE, self.width))
        place.align = 32
        self.store(self.split(row), place)
        return place

    def _entry(self, address: Any, i: Any) -> Any:
        return self.builder.load(self.at(address, i), typ=DOUBLE)

    def _fold(
        self, row: Any, table: Any, initial: float, step: Any, backwards: bool = False, registers: int = 12
    ) -> Any:
        """Combine row_i with row i of the table into a running result, for each i in turn.

        The columns go in strips, each narrow enough for its running results to stay in `registers`.
        """
        b, entries, n = self.builder, self._in_memory(row), len(self.columns)
        results = [cgutils.alloca_once_value(b, chunk) for chunk in self.split(DOUBLE(initial))]
        size = math.ceil(n / math.ceil(n / registers))
        for first in range(0, n, size):
            with cgutils.for_range(b, INDEX(self.width)) as counter:
                i = b.sub(INDEX(self.width - 1), counter.index) if backwards else counter.index
                x = self.repeat(self._entry(entries, i))
                for chunk, part in enumerate(
                    self.load(self.address(table, i), self.columns[first : first + size]), first
                ):
                    b.store(step(b.load(results[chunk]), x, part, i, chunk), results[chunk])
        return self.join(map(b.load, results))

    def _add_in_logs(self, x: Any, y: Any) -> Any:
        """numpy's logaddexp of two chunks: the larger + log1p(exp(the lesser - the larger))."""
        b, larger = self.builder, self._max(x, y)
        behind, result = b.fsub(self._min(x, y), larger), cgutils.alloca_once_value(b, larger)
        # Skip the two calls when they cannot change a bit: e^-50 is under half the last place of 1e-5.
        is_large = b.fcmp_ordered(">", self._max(larger, b.fneg(larger)), self.repeat(DOUBLE(1e-5)))
        reach = b.select(is_large, self.repeat(DOUBLE(-50)), self.repeat(DOUBLE(-750)))
        matters = b.fcmp_ordered(">", behind, reach)
        with (
            b.if_then(cgutils.is_not_null(b, b.bitcast(matters, ir.IntType(self.lanes))), likely=False),
            cgutils.for_range(b, INDEX(self.lanes)) as lane,
            b.if_then(b.extract_element(matters, lane.index)),
        ):
            kind = ir.FunctionType(DOUBLE, [DOUBLE])
            exp, log1p = (cgutils.get_or_insert_function(b.module, kind, name) for name in ("exp", "log1p"))
            extra = b.call(log1p, [b.call(exp, [b.extract_element(behind, lane.index)])])
            total = b.fadd(b.extract_element(larger, lane.index), extra)
            b.store(b.insert_element(b.load(result), total, lane.index), result)
        return b.load(result)
