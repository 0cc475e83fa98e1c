"""A numba type for a row whose length is known when compiling, and its arithmetic.

A `Row` is a few short LLVM vectors, its chunks. It stays in registers, and an operator is one SIMD
instruction for each chunk.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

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


@register_model(Row)
class RowModel(models.PrimitiveModel):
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


def _operator(function: Any, emit: Callable[[Any, Any, Any], Any], gives_mask: bool = False) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Row | None:
            row = left if isinstance(left, Row) else right
            fits = type(row) is Row and {left, right} <= {row, types.float64}
            return Row(row.width, gives_mask) if fits else None

        return typer

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return Chunks(builder, signature.return_type.width).each(lambda x, y: emit(builder, x, y), *values)

    for pair in ((Row, Row), (Row, types.Float), (types.Float, Row)):
        lower_builtin(function, *pair)(lower)


_operator(operator.add, ir.IRBuilder.fadd)
_operator(operator.sub, ir.IRBuilder.fsub)
_operator(operator.mul, ir.IRBuilder.fmul)
_operator(operator.truediv, ir.IRBuilder.fdiv)
_operator(operator.gt, lambda builder, x, y: builder.fcmp_ordered(">", x, y), gives_mask=True)
_operator(operator.eq, lambda builder, x, y: builder.fcmp_ordered("==", x, y), gives_mask=True)


@type_callable(operator.getitem)
def _type_of_read(context: Any) -> Any:
    return lambda table, i: Row(table.width) if isinstance(table, Table) else None


@type_callable(operator.setitem)
def _type_of_write(context: Any) -> Any:
    return lambda table, i, row: types.none if isinstance(table, Table) and row == Row(table.width) else None


def _locate(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Chunks, Any]:
    chunks = Chunks(builder, signature.args[0].width, context.get_value_type(signature.args[0].dtype))
    return chunks, chunks.address(values[0], context.cast(builder, values[1], signature.args[1], types.int64))


@lower_builtin(operator.getitem, Table, types.Integer)
def _read(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    chunks, address = _locate(context, builder, signature, values)
    return chunks.join(chunks.load(address))


@lower_builtin(operator.setitem, Table, types.Integer, Row)
def _write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    chunks, address = _locate(context, builder, signature, values)
    parts = chunks.split(values[2])
    if signature.args[0].dtype != types.float64:
        whole, small = ir.VectorType(LANE, chunks.lanes), ir.VectorType(chunks.entry, chunks.lanes)
        parts = [builder.trunc(builder.fptosi(part, whole), small) for part in parts]
    chunks.store(parts, address)
    return context.get_dummy_value()
