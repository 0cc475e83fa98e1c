"""numba types for rows whose length is known when compiling, and for tables of them.

A `Row` is a few short LLVM vectors, its chunks. It stays in registers, and an operator is one SIMD
instruction for each chunk.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

DOUBLE, INDEX, LANE = ir.DoubleType(), ir.IntType(64), ir.IntType(32)


class Row(types.Type):
    """`width` floats, or truth values. The last chunk may overlap the one before it."""

    def __init__(self, width: int, is_mask: bool = False) -> None:
        self.width, self.is_mask = width, is_mask
        self.lanes = 4 if width >= 4 else min(width, 2)
        self.columns = [min(first, width - self.lanes) for first in range(0, width, self.lanes)]
        super().__init__(f"{type(self).__name__}({width}, {is_mask})")


class Table(types.Type):
    """The address of a C-ordered array of floats or small whole numbers, with `width` columns."""

    def __init__(self, width: int, dtype: Any) -> None:
        self.width, self.dtype = width, dtype
        super().__init__(f"Table({width}, {dtype})")


class LogRow(Row):
    """A row of `Logs`."""


class LogTable(types.Type):
    """A table of `Logs` and a second array: a trellis's scales, or the transpose of the transitions."""

    def __init__(self, width: int, sums_to_one: bool) -> None:
        self.width, self.sums_to_one = width, sums_to_one
        super().__init__(f"LogTable({width}, {sums_to_one})")


@register_model(LogTable)
class _LogTableModel(models.StructModel):
    def __init__(self, manager: Any, table: LogTable) -> None:
        super().__init__(
            manager, table, [("rows", types.voidptr), ("second", types.voidptr), ("length", types.intp)]
        )


@register_model(Row)
@register_model(LogRow)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        chunk = ir.VectorType(ir.IntType(1) if row.is_mask else DOUBLE, row.lanes)
        super().__init__(manager, row, ir.ArrayType(chunk, len(row.columns)))


@register_model(Table)
class _TableModel(models.PrimitiveModel):
    def __init__(self, manager: Any, table: Table) -> None:
        super().__init__(manager, table, cgutils.voidptr_t)


class Chunks:
    """Writes the instructions that take rows of one width apart, and put them together."""

    def __init__(self, builder: Any, width: int, entry: Any = DOUBLE) -> None:
        self.builder, self.width, self.entry = builder, width, entry
        self.lanes, self.columns = Row(width).lanes, Row(width).columns

    def repeat(self, number: Any) -> Any:
        """A chunk that holds one number in every lane."""
        single = ir.Constant(ir.VectorType(number.type, 1), None)
        single = self.builder.insert_element(single, number, LANE(0))
        return self.builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(LANE, self.lanes), None))

    def split(self, value: Any) -> list[Any]:
        """The chunks of a row, or of a number repeated along a row."""
        if isinstance(value.type, ir.ArrayType):
            return cgutils.unpack_tuple(self.builder, value)
        return [self.repeat(value)] * len(self.columns)

    def join(self, chunks: Iterable[Any]) -> Any:
        return cgutils.pack_array(self.builder, list(chunks))

    def each(self, operation: Callable[..., Any], *values: Any) -> Any:
        """Apply an operation to rows, chunk by chunk."""
        return self.join(map(operation, *map(self.split, values)))

    def at(self, address: Any, i: Any) -> Any:
        """The address of the i-th entry after `address`."""
        found = self.builder.gep(address, [i], source_etype=self.entry)
        found.type = ir.PointerType()  # It is opaque, even if numba gave `address` a type.
        return found

    def address(self, table: Any, i: Any) -> Any:
        """The address of a table's row i."""
        return self.at(table, self.builder.mul(i, INDEX(self.width)))

    def load(self, address: Any, columns: list[int] | None = None) -> list[Any]:
        kind = ir.VectorType(self.entry, self.lanes)
        return [
            self.builder.load(self.at(address, INDEX(c)), align=1, typ=kind) for c in columns or self.columns
        ]

    def store(self, chunks: Iterable[Any], address: Any) -> None:
        for chunk, column in zip(chunks, self.columns, strict=True):
            self.builder.store(chunk, self.at(address, INDEX(column)), align=1)
