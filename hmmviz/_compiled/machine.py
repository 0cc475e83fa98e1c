"""The operations of `rows.py` as machine code."""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from hmmviz import arrays
from hmmviz._compiled import series
from hmmviz._compiled.arrows import GROUP
from hmmviz._compiled.lanes import Lanes
from hmmviz._compiled.registers import DOUBLE, INDEX, LANE, Chunks
from hmmviz._compiled.rows import STRIP
from hmmviz.arrays import LOWEST

TOGETHER = 8  # Chunks whose running results stay in registers.
UNROLLED = 10  # A search back through this many states is written out, which LLVM would not do.


class Emitter(Chunks):
    """Writes the instructions of each operation. Most do what their namesakes in `rows.py` do."""

    is_written = True  # Whether the loop may write to the table that the operation is on.

    def dot(self, row: Any, table: Any) -> Any:
        b = self.builder
        return self._fold([row], table, -0.0, lambda e, so_far, x, a, i, k: b.fadd(so_far, b.fmul(x, a)))

    def two_dots(self, one: Any, other: Any, table: Any) -> Any:
        b = self.builder
        if not hasattr(table, "depths"):
            return cgutils.pack_array(b, [self.dot(one, table), self.dot(other, table)])
        # The two rows are dealt together, so that one load fetches a source's entry in both.
        woven, e = Chunks(b, 2 * self.width, lanes=2 * self.lanes), Emitter(b, self.width, lanes=GROUP)
        woven.is_short, second = self.is_short, e._buffer()
        pairs = woven.in_memory(woven.build(lambda k: self._weave(self.chunk(one, k), self.chunk(other, k))))

        def along(k: Any) -> Any:
            def arrow(n: Any, now: list[Any]) -> list[Any]:
                # With the four states in the order 0, 2, 1, 3, no lane has to cross the middle of a register.
                x, weights, _ = e._arrows(pairs, table, n, k, 2)
                x, weights = e.pick((0, 1, 4, 5, 2, 3, 6, 7), x), e.pick((0, 0, 2, 2, 1, 1, 3, 3), weights)
                return [b.fadd(*now, b.fmul(x, weights))]

            (sums,) = e._repeatedly(e._depth(table, k), [ir.VectorType(DOUBLE, 8)([-0.0] * 8)], arrow)
            b.store(e.pick((1, 5, 3, 7), sums), e.at(second, e.column(k)), align=1)
            return e.pick((0, 4, 2, 6), sums)

        return cgutils.pack_array(b, [self.from_memory(e.build(along)), self.from_memory(second)])

    def max_plus(self, row: Any, table: Any) -> Any:
        b, flags = self.builder, ("nnan", "nsz")  # They let LLVM drop the first comparison, with -inf.

        def step(e: Emitter, best: Any, x: Any, a: Any, i: Any, k: Any) -> Any:
            score = b.fadd(x, a)
            return b.select(b.fcmp_ordered(">", score, best, flags=flags), score, best, flags=flags)

        return self._fold([row], table, -math.inf, step)

    def wide_dot(self, row: Any, powers: Any, table: Any, peaks: Any) -> Any:
        b, peaks = self.builder, self.chunks_of(peaks)

        def step(e: Emitter, so_far: Any, x: Any, power: Any, a: Any, i: Any, k: Any) -> Any:
            factor = Lanes(e, b.fsub(power, peaks(e, k))).through(series.two_to)
            return b.fadd(so_far, b.fmul(b.fmul(x, a), factor))

        return self._fold([row, powers], table, -0.0, step)

    def first_to_reach(self, row: Any, table: Any, goal: Any) -> Any:
        b, goals = self.builder, self.chunks_of(goal)

        def step(e: Emitter, found: Any, x: Any, a: Any, i: Any, k: Any) -> Any:
            return b.select(b.fcmp_ordered(">=", b.fadd(x, a), goals(e, k)), i, found)

        def if_reached(found: Any, goal: Any) -> Any:
            return b.select(
                b.fcmp_ordered(">", goal, self.repeat(DOUBLE(-math.inf))), found, found.type(None)
            )

        found = self._fold([row], table, self.width - 1.0, step, backwards=True)
        return self.each(if_reached, found, goal) if hasattr(table, "depths") else found

    def log_dot(self, row: Any, table: Any) -> Any:
        b = self.builder
        return self._fold(
            [row], table, -math.inf, lambda e, so_far, x, a, i, k: e._add_in_logs(so_far, b.fadd(x, a))
        )

    def log_total(self, row: Any) -> Any:
        single = Emitter(self.builder, 1)
        so_far = self._scan(
            row,
            single.repeat(DOUBLE(-math.inf)),
            lambda so_far, x, i: single._add_in_logs(so_far, single.repeat(x)),
        )
        return self.builder.extract_element(so_far, LANE(0))

    def add_outer(self, table: Any, left: Any, right: Any) -> None:
        b, entries = self.builder, self.in_memory(left)
        with cgutils.for_range(b, INDEX(self.width)) as i:
            x, sums = self.repeat(self.number(entries, i.index)), self.address(table, i.index)
            self.store(lambda k: b.fadd(self.load(sums, k), b.fmul(x, self.chunk(right, k))), sums)

    def add_outers(self, table: Any, lefts: Any, rights: Any, count: Any) -> None:
        b = self.builder
        with cgutils.for_range(b, INDEX(self.width)) as i:
            sums = self.address(table, i.index)

            def down(e: Emitter, strip: Any) -> list[Any]:
                def line(n: Any, now: list[Any]) -> list[Any]:
                    x, right = e.repeat(e.number(e.address(lefts, n), i.index)), e.address(rights, n)
                    return [
                        b.fadd(old, b.fmul(x, e.load(right, k))) for old, k in zip(now, strip, strict=True)
                    ]

                return e._repeatedly(count, [e.load(sums, k) for k in strip], line)

            row = self._in_strips(down)
            self.store(lambda k: self.chunk(row, k), sums)

    def add_along(self, arrows: Any, left: Any, right: Any) -> None:
        """`add_outer`, for `Arrows`."""
        b, e = self.builder, Emitter(self.builder, self.width, lanes=GROUP)
        left, right = self.in_memory(left), self.in_memory(right)

        def add(k: Any) -> None:
            factors = e.load(right, k)
            if k == e.count - 1:  # The lanes that overlap the chunk before are added to there.
                own = [lane >= -e.width % GROUP for lane in range(GROUP)]
                factors = b.select(ir.VectorType(ir.IntType(1), GROUP)(own), factors, factors.type(None))
            with cgutils.for_range(b, e._depth(arrows, k)) as n:
                x, old, _ = e._arrows(left, arrows, n.index, k)
                place = e.at(e.address(arrows.weights, n.index), e.column(k))
                b.store(b.fadd(old, b.fmul(x, factors)), place, align=1)

        e.all_but_the_last(add)
        add(e.count - 1)

    def through(self, row: Any, function: Any) -> Any:
        """A function of `series.py`, on as many lanes at once as divide the row."""
        lanes = math.gcd(self.width, STRIP)
        e = Chunks(self.builder, self.width, lanes=lanes) if lanes > self.lanes else self
        chunks = self.chunks_of(row)
        made = e.build(lambda k: Lanes(e, chunks(e, k)).through(function))
        return made if e is self else self.from_memory(made)

    def rows_through(self, table: Any, count: Any, function: Any) -> None:
        """A function of `series.py` on a table's first rows: whole strips, and then the cells left over."""
        b, begin = self.builder, INDEX(0)
        for lanes in (STRIP, 1):
            e, end = Chunks(b, lanes, lanes=lanes), b.and_(b.mul(count, INDEX(self.width)), INDEX(-lanes))
            with cgutils.for_range_slice(b, begin, end, INDEX(lanes)) as (cell, _):
                place = e.at(table, cell)
                b.store(Lanes(e, e.load(place, 0)).through(function), place, align=1)
            begin = end

    def read(self, table: Any, t: Any) -> Any:
        """Row t. A long one is copied only if the table may change."""
        address = self.address(table, t)
        if self.is_written or self.is_short:
            return self.build(lambda k: self.load(address, k))
        return self.builder.bitcast(address, cgutils.voidptr_t)

    def one_entry(self, table: Any, t: Any, i: Any) -> Any:
        b, row = self.builder, self.address(table, t)
        if self.entry != ir.IntType(8) or self.width not in (2, 4, 8):
            return b.zext(self.number(row, i, self.entry), INDEX)
        word = b.zext(b.load(row, align=1, typ=ir.IntType(8 * self.width)), INDEX)
        return b.and_(b.lshr(word, b.shl(i, INDEX(3))), INDEX(255))

    def write(self, table: Any, t: Any, row: Any) -> None:
        def converted(chunk: Any) -> Any:
            if self.entry == DOUBLE:
                return chunk
            # Back-pointers are kept as small whole numbers.
            whole = self.builder.fptosi(chunk, ir.VectorType(LANE, self.lanes))
            return self.builder.trunc(whole, ir.VectorType(self.entry, self.lanes))

        self.store(lambda k: converted(self.chunk(row, k)), self.address(table, t))

    def write_rescaled(self, trellis: Any, t: Any, row: Any) -> None:
        """`Trellis.__setitem__`."""
        scale = self.log_total(row) if trellis._fe_type.sums_to_one else self.largest(row)
        self.builder.store(scale, self.at(trellis.second, t))
        self.write(trellis.rows, t, self.each(self.builder.fsub, row, self.larger(scale, DOUBLE(LOWEST))))

    def begins_with_nan(self, row: Any) -> Any:
        first = self.builder.extract_element(self.chunk(row, 0), LANE(0))
        return self.builder.fcmp_unordered("uno", first, first)

    def total(self, row: Any) -> Any:
        return self._scan(row, DOUBLE(-0.0), lambda so_far, x, i: self.builder.fadd(so_far, x))

    def largest(self, row: Any) -> Any:
        return self._knock_out(row, self.larger)

    def smallest(self, row: Any) -> Any:
        return self._knock_out(row, self.lesser)

    def tied_with(self, best: Any) -> Any:
        return self.each(lambda x: arrays.tied_with(Lanes(self, x)).value, best)

    def first_tied(self, row: Any) -> Any:
        b = self.builder
        goal = b.extract_element(self.chunk(self.tied_with(self.largest(row)), 0), LANE(0))
        return self._scan(
            row, INDEX(0), lambda found, x, i: b.select(b.fcmp_ordered(">=", x, goal), i, found), True
        )

    def at_least(self, row: Any, lowest: Any) -> Any:
        return self.each(self.larger, row, lowest)

    def larger(self, x: Any, y: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", x, y), x, y)

    def lesser(self, x: Any, y: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered("<", x, y), x, y)

    def _knock_out(self, row: Any, pick: Callable[[Any, Any], Any]) -> Any:
        b = self.builder
        winner = cgutils.alloca_once_value(b, self.chunk(row, self.count - 1))
        self.all_but_the_last(lambda k: b.store(pick(b.load(winner), self.chunk(row, k)), winner))
        field = b.load(winner)
        while half := field.type.count // 2:
            field = pick(self.pick(range(half), field), self.pick(range(half, 2 * half), field))
        return b.extract_element(field, LANE(0))

    def _repeatedly(self, times: Any, initial: list[Any], step: Any, backwards: bool = False) -> list[Any]:
        """A loop that replaces some running results by `step(i, results)`."""
        b = self.builder
        if backwards and isinstance(times, ir.Constant) and times.constant <= UNROLLED:
            for i in reversed(range(times.constant)):
                initial = step(INDEX(i), initial)
            return initial
        places = [cgutils.alloca_once_value(b, value) for value in initial]
        with cgutils.for_range(b, times) as counter:
            i = b.sub(b.sub(times, INDEX(1)), counter.index) if backwards else counter.index
            for value, place in zip(step(i, list(map(b.load, places))), places, strict=True):
                b.store(value, place)
        return list(map(b.load, places))

    def _scan(self, row: Any, initial: Any, step: Any, backwards: bool = False) -> Any:
        """Combine each entry of a row, in turn, into one running result."""
        entries = self.in_memory(row)
        return self._repeatedly(
            INDEX(self.width), [initial], lambda i, now: [step(*now, self.number(entries, i), i)], backwards
        )[0]

    def _fold(self, rows: list[Any], table: Any, initial: float, step: Any, backwards: bool = False) -> Any:
        """For each column j, combine row_i and table_ij into a running result, for each i in turn.

        `step` gets the emitter, and chunks of the result, each row_i, table_ij and i; and the chunks' number.
        """
        b, entries = self.builder, list(map(self.in_memory, rows))

        def along(e: Emitter, k: Any) -> Any:
            def arrow(n: Any, now: list[Any]) -> list[Any]:
                found = [e._arrows(each, table, n, k) for each in entries]
                return [step(e, *now, *(x for x, _, _ in found), *found[0][1:], k)]

            return e._repeatedly(e._depth(table, k), [e.repeat(DOUBLE(initial))], arrow, backwards)[0]

        def down(e: Emitter, strip: Any) -> list[Any]:
            def line(i: Any, now: list[Any]) -> list[Any]:
                xs, source = [e.repeat(e.number(each, i)) for each in entries], e.repeat(b.sitofp(i, DOUBLE))
                pairs = zip(now, strip, strict=True)
                return [step(e, old, *xs, e.load(e.address(table, i), k), source, k) for old, k in pairs]

            return e._repeatedly(INDEX(e.width), [e.repeat(DOUBLE(initial))] * len(strip), line, backwards)

        if not hasattr(table, "depths"):
            return self._in_strips(down)
        groups = Emitter(b, self.width, lanes=GROUP)
        return self.from_memory(groups.build(lambda k: along(groups, k)))

    def _in_strips(self, make: Callable[["Emitter", Any], list[Any]]) -> Any:
        """The row whose chunks `make` gives a strip at a time, each few enough to stay in registers."""
        if not self.is_short:
            broad = Emitter(self.builder, self.width, lanes=32)
            return broad.build(lambda k: make(broad, [k])[0])
        chunks = range(self.count)
        made = [chunk for first in chunks[::TOGETHER] for chunk in make(self, chunks[first:][:TOGETHER])]
        return self.build(made.__getitem__)

    def _depth(self, arrows: Any, k: Any) -> Any:
        return self.builder.zext(self.number(arrows.depths, self.column(k), LANE), INDEX)

    def _arrows(self, entries: Any, arrows: Any, n: Any, k: Any, size: int = 1) -> tuple[Any, Any, Any]:
        """Of the n-th arrow into each state of chunk k: its source's `size` entries, weight and source."""
        b, sources, kind = self.builder, self.address(arrows.sources, n, LANE), ir.VectorType(DOUBLE, size)
        places = (self.number(self.at(sources, self.column(k), LANE), INDEX(i), LANE) for i in range(GROUP))
        parts = [b.load(self.at(entries, b.zext(place, INDEX), kind), align=8, typ=kind) for place in places]
        while len(parts) > 1:
            parts = [
                self.pick(range(2 * x.type.count), x, y) for x, y in zip(parts[::2], parts[1::2], strict=True)
            ]
        weights = self.load(self.address(arrows.weights, n), k)
        return parts[0], weights, b.sitofp(self.load(sources, k, LANE), weights.type)

    def _weave(self, one: Any, other: Any) -> Any:
        return self.pick((lane + side for lane in range(self.lanes) for side in (0, self.lanes)), one, other)

    def _add_in_logs(self, x: Any, y: Any) -> Any:
        """numpy's logaddexp of two chunks: the larger + log1p(exp(the lesser - the larger))."""
        b, larger = self.builder, self.larger(x, y)
        behind, result = b.fsub(self.lesser(x, y), larger), cgutils.alloca_once_value(b, larger)
        # Skip the two calls when they cannot change a bit: e^-50 is under half the last place of 1e-5.
        is_large = b.fcmp_ordered(">", self.larger(larger, b.fneg(larger)), self.repeat(DOUBLE(1e-5)))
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
