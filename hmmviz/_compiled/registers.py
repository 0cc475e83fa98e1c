"""numba types for rows whose length is known when compiling, and for tables of them.

A short `Row` is a few LLVM vectors, its chunks. It stays in registers, and an operator is one SIMD
instruction for each chunk. A long one is the address of a buffer on the stack, and an operator is a loop, so
the time to compile does not grow with N. Each operator in the source has one buffer, which it fills again
whenever it runs: a loop must not read a row after the line that made it has run a second time.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

DOUBLE, INDEX, LANE = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
LANES = 8 if binding.get_host_cpu_features().get("avx512f") else 4
SHORT = 64
LONG_LANES = 8  # A loop over a long row takes several registers at a time.


class Layout(NamedTuple):
    """A row's `width`, and the most lanes that one of its chunks may have."""

    width: int
    most_lanes: int

    @classmethod
    def of(cls, width: int, is_narrow: bool) -> "Layout":
        """A narrow row has chunks of one or two lanes, so that no number has far to go between them."""
        if is_narrow:
            return cls(width, 2 if width > 2 else 1)
        return cls(width, LANES if width <= SHORT else LONG_LANES)


class Row(types.Type):
    """A row of floats. A truth value is 1 or 0."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"{type(self).__name__}({layout})")


class Table(types.Type):
    """The address of a C-ordered array of rows, of floats or small whole numbers."""

    def __init__(self, layout: Layout, dtype: Any, is_written: bool) -> None:
        self.layout, self.dtype, self.is_written = layout, dtype, is_written
        super().__init__(f"Table({layout}, {dtype}, {is_written})")


class ArrowTable(types.Type):
    """The addresses of the three arrays of `Arrows`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"ArrowTable({layout})")


class LogRow(Row):
    """A row of `Logs`."""


class LogTable(types.Type):
    """A table of `Logs` and a second array: a trellis's scales, or the transpose of the transitions."""

    def __init__(self, layout: Layout, sums_to_one: bool) -> None:
        self.layout, self.sums_to_one = layout, sums_to_one
        super().__init__(f"LogTable({layout}, {sums_to_one})")


@register_model(LogTable)
class _LogTableModel(models.StructModel):
    def __init__(self, manager: Any, table: LogTable) -> None:
        super().__init__(
            manager, table, [("rows", types.voidptr), ("second", types.voidptr), ("length", types.intp)]
        )


@register_model(ArrowTable)
class _ArrowTableModel(models.StructModel):
    def __init__(self, manager: Any, table: ArrowTable) -> None:
        super().__init__(manager, table, [(name, types.voidptr) for name in ("sources", "weights", "depths")])


@register_model(Row)
@register_model(LogRow)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        chunks = Chunks(None, *row.layout)
        in_registers = ir.ArrayType(ir.VectorType(DOUBLE, chunks.lanes), chunks.count)
        super().__init__(manager, row, in_registers if chunks.is_short else cgutils.voidptr_t)


@register_model(Table)
class _TableModel(models.PrimitiveModel):
    def __init__(self, manager: Any, table: Table) -> None:
        super().__init__(manager, table, cgutils.voidptr_t)


class Chunks:
    """Writes the instructions that take rows of one width apart, and put them together.

    Chunks are numbered k = 0, 1, ..., and the last may overlap the one before it. Given its own number of
    `lanes`, it keeps every row in memory.
    """

    def __init__(self, builder: Any, width: int, most_lanes: int = LANES, lanes: int | None = None) -> None:
        self.builder, self.width, self.entry = builder, width, DOUBLE
        self.lanes = min(lanes or most_lanes, 1 << width.bit_length() - 1)
        self.count, self.is_short = -(-width // self.lanes), width <= SHORT and not lanes

    def repeat(self, number: Any) -> Any:
        """A chunk that holds one number in every lane."""
        single = ir.Constant(ir.VectorType(number.type, 1), None)
        single = self.builder.insert_element(single, number, LANE(0))
        return self.builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(LANE, self.lanes), None))

    def column(self, k: Any) -> Any:
        """Where chunk k begins. The last chunk is always named by a plain int."""
        if isinstance(k, int):
            return INDEX(min(k * self.lanes, self.width - self.lanes))
        return self.builder.mul(k, INDEX(self.lanes))

    def chunk(self, value: Any, k: Any) -> Any:
        """Chunk k of a row, or of a number repeated along a row."""
        if value.type == DOUBLE:
            return self.repeat(value)
        if not self.is_short:
            return self.load(value, k, DOUBLE)
        return value.chunks[k] if hasattr(value, "chunks") else self.builder.extract_value(value, k)

    def build(self, make: Callable[[Any], Any]) -> Any:
        """The row whose chunk k is `make(k)`."""
        if not self.is_short:
            return self.store(make, self._buffer())
        row = cgutils.pack_array(self.builder, chunks := [make(k) for k in range(self.count)])
        row.chunks = chunks  # The next operation need not unpack them.
        return row

    def each(self, operation: Callable[..., Any], *values: Any) -> Any:
        """Apply an operation to rows, chunk by chunk."""
        repeated = [value.type == DOUBLE and self.repeat(value) for value in values]
        pairs = list(zip(repeated, values, strict=True))
        return self.build(lambda k: operation(*(same or self.chunk(value, k) for same, value in pairs)))

    def all_but_the_last(self, visit: Callable[[Any], Any]) -> None:
        if self.is_short:
            for k in range(self.count - 1):
                visit(k)
        else:
            with cgutils.for_range(self.builder, INDEX(self.count - 1)) as k:
                visit(k.index)

    def in_memory(self, row: Any) -> Any:
        """The address of a row's entries. No two stores overlap, so LLVM can keep them in registers."""
        if not self.is_short:
            return row
        address, overlap, last = self._buffer(), -self.width % self.lanes, self.count - 1
        if overlap:
            turned = self.pick(range(overlap, overlap + self.lanes), self.chunk(row, last))
            row = self.builder.insert_value(row, turned, last)
        self.builder.store(row, self.at(address, INDEX(0)), align=1)
        return address

    def chunks_of(self, row: Any) -> Callable[["Chunks", Any], Any]:
        """A function that gives a row's chunk k, as these or any other `Chunks` would cut it."""
        address = self.in_memory(row)
        return lambda cut, k: self.chunk(row, k) if cut is self else cut.load(address, k)

    def pick(self, lanes: Iterable[int], one: Any, other: Any = None) -> Any:
        """These lanes of one chunk, or of two laid end to end."""
        chosen = list(lanes)
        return self.builder.shuffle_vector(one, other or one, ir.VectorType(LANE, len(chosen))(chosen))

    def from_memory(self, address: Any) -> Any:
        return self.build(lambda k: self.load(address, k)) if self.is_short else address

    def _buffer(self) -> Any:
        """Room for a row. numba's `alloca_once` would clear it, which takes LLVM a time that grows as N²."""
        with self.builder.goto_entry_block():
            place = self.builder.alloca(ir.ArrayType(DOUBLE, self.count * self.lanes))
        place.align = 64
        return self.builder.bitcast(place, cgutils.voidptr_t)

    def at(self, address: Any, i: Any, entry: Any = DOUBLE) -> Any:
        """The address of the i-th entry after `address`."""
        found = self.builder.gep(address, [i], source_etype=entry)
        found.type = ir.PointerType()  # It is opaque, even if numba gave `address` a type.
        return found

    def number(self, address: Any, i: Any, entry: Any = DOUBLE) -> Any:
        return self.builder.load(self.at(address, i, entry), typ=entry)

    def address(self, table: Any, i: Any, entry: Any = None) -> Any:
        """The address of a table's row i."""
        return self.at(table, self.builder.mul(i, INDEX(self.width)), entry or self.entry)

    def load(self, address: Any, k: Any, entry: Any = DOUBLE) -> Any:
        place = self.at(address, self.column(k), entry)
        return self.builder.load(place, align=1, typ=ir.VectorType(entry, self.lanes))

    def store(self, make: Callable[[Any], Any], address: Any) -> Any:
        """Write each chunk `make(k)`. The last is made first, since it may read what the others replace."""

        def put(chunk: Any, k: Any) -> None:
            self.builder.store(chunk, self.at(address, self.column(k), chunk.type.element), align=1)

        last = make(self.count - 1)
        self.all_but_the_last(lambda k: put(make(k), k))
        put(last, self.count - 1)
        return address
