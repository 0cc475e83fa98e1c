"""Compiles the recursions of `hmmviz.inference` as they stand, by teaching numba the operators of `Logs`."""

import inspect
import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hmmviz._compiled.machine import Emitter, compile_loop
from hmmviz._compiled.registers import DOUBLE, Row, RowModel
from hmmviz._compiled.rows import aligned
from hmmviz.arrays import LOWEST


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
        members = [("rows", types.voidptr), ("second", types.voidptr), ("length", types.intp)]
        super().__init__(manager, table, members)


register_model(LogRow)(RowModel)


def _define(function: Any, kinds: tuple[Any, ...], result: Callable[[int], Any] = LogRow) -> Any:
    """Make `function` of arguments of these kinds compile to what the decorated function emits."""

    def define(emit: Callable[..., Any]) -> None:
        def typer(*given: Any) -> Any:
            return result(given[0].width) if all(map(isinstance, given, kinds)) else None

        typers: list[Any] = [lambda a: typer(a), lambda a, b: typer(a, b), lambda a, b, c: typer(a, b, c)]
        type_callable(function)(lambda context: typers[len(kinds) - 1])

        @lower_builtin(function, *kinds)
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def unpacked(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return context.make_helper(builder, kind, value) if isinstance(kind, LogTable) else value

            made = emit(Emitter(builder, signature.args[0].width), *map(unpacked, signature.args, values))
            return context.get_dummy_value() if made is None else made

    return define


def max_product(row: Any, table: Any) -> Any:
    """Stands for its namesake in `hmmviz.inference.viterbi` while that is compiled."""


_define(len, (LogTable,), lambda _: types.intp)(lambda e, table: table.length)
_define(operator.getitem, (LogTable, types.Integer))(
    lambda e, table, t: e.join(e.load(e.address(table.rows, t)))
)
_define(operator.mul, (LogRow, LogRow))(lambda e, left, right: e.each(e.builder.fadd, left, right))
_define(operator.matmul, (LogRow, LogTable))(lambda e, row, table: e.log_dot(row, table.rows))
_define(operator.matmul, (LogTable, LogRow))(lambda e, table, row: e.log_dot(row, table.second))
_define(max_product, (LogRow, LogTable))(lambda e, row, table: e.max_plus(row, table.rows))


@_define(operator.setitem, (LogTable, types.Integer, LogRow), lambda _: types.none)
def _store(e: Emitter, trellis: Any, t: Any, row: Any) -> None:
    """`Trellis.__setitem__`."""
    scale = e.log_total(row) if trellis._fe_type.sums_to_one else e.largest(row)
    e.builder.store(scale, e.at(trellis.second, t))
    relative = e.each(e.builder.fsub, row, e.at_least(scale, DOUBLE(LOWEST)))
    e.store(e.split(relative), e.address(trellis.rows, t))


def compile_recursion(source: Any, width: int, example: tuple[Any, ...]) -> Callable[..., None]:
    """Machine code for `source(edge, transition, emissions, trellis)`, which takes the same `Logs`."""
    sums_to_one = example[-1].sums_to_one

    @intrinsic
    def as_logs(typing: Any, rows: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arrays = [
                context.make_array(k)(context, builder, v)
                for k, v in zip((rows, second), values, strict=True)
            ]
            table = context.make_helper(builder, signature.return_type)
            table.rows, table.second = (builder.bitcast(each.data, cgutils.voidptr_t) for each in arrays)
            table.length = builder.extract_value(arrays[0].shape, 0)
            return table._getvalue()

        return LogTable(width, sums_to_one)(rows, second), emit

    def arrays(edge: Any, transition: Any, emissions: Any, trellis: Any) -> tuple[Any, ...]:
        a = transition.logs
        return edge.logs[None].copy(), aligned(a), aligned(a.T), emissions.logs, trellis.logs, trellis.scales

    # numba renews its cache only when the file of `_fill` changes, so the recursion's file goes in the name.
    variant = f"_{source.__name__}_{sums_to_one}_{zlib.crc32(Path(inspect.getfile(source)).read_bytes()):x}"
    names = {"recursion": _inlined(source), "as_logs": as_logs}
    fill = compile_loop(_fill, ["table", "scales"], width, arrays(*example), variant, **names)
    return lambda *logs: fill(*arrays(*logs))


def _inlined(function: Any) -> Any:
    """A function for numba to inline, together with the functions that it calls."""
    called = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    names = {name: _inlined(each) for name, each in called.items() if isinstance(each, FunctionType)}
    copy = FunctionType(function.__code__, function.__globals__ | names | {"max_product": max_product})
    return numba.njit(inline="always")(copy)


recursion: Any  # `compile_recursion` supplies these two.
as_logs: Any


def _fill(edge: Any, a: Any, a_transposed: Any, b: Any, table: Any, scales: Any) -> None:
    recursion(as_logs(edge, edge)[0], as_logs(a, a_transposed), as_logs(b, b), as_logs(table, scales))  # noqa: F821
