"""Tells numba which instructions each operator, and each function of `rows.py`, stands for."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from hmmviz._compiled import rows
from hmmviz._compiled.machine import Emitter
from hmmviz._compiled.registers import DOUBLE, LogRow, LogTable, Row, Table

Float, Integer = types.Float, types.Integer


def define(function: Any, kinds: tuple[type, ...], result: Any, emit: Callable[..., Any]) -> None:
    """`function` of these kinds compiles to `emit(emitter, *values)`. `result` is a type, or makes one."""

    def width(given: Any) -> int:
        return next(kind.width for kind in given if hasattr(kind, "width"))

    def typer(*given: Any) -> Any:
        if tuple(type(types.unliteral(kind)) for kind in given) != kinds:
            return None
        return result if isinstance(result, types.Type) else result(width(given))

    typers: list[Any] = [lambda a: typer(a), lambda a, b: typer(a, b), lambda a, b, c: typer(a, b, c)]
    type_callable(function)(lambda context: typers[len(kinds) - 1])

    @lower_builtin(function, *kinds)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def unpacked(kind: Any, value: Any) -> Any:
            if isinstance(kind, Integer):
                return context.cast(builder, value, kind, types.int64)
            return context.make_helper(builder, kind, value) if isinstance(kind, LogTable) else value

        entry = context.get_value_type(signature.args[0].dtype) if kinds[0] is Table else DOUBLE
        made = emit(Emitter(builder, width(signature.args), entry), *map(unpacked, signature.args, values))
        return context.get_dummy_value() if made is None else made


def _each(instruction: str, *options: str) -> Callable[..., Any]:
    return lambda e, *values: e.each(
        lambda *chunks: getattr(e.builder, instruction)(*options, *chunks), *values
    )


for pair in ((Row, Row), (Row, Float), (Float, Row)):
    for name, instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        define(getattr(operator, name), pair, Row, _each(instruction))
    for function, sign in ((operator.gt, ">"), (operator.eq, "==")):
        define(function, pair, lambda width: Row(width, is_mask=True), _each("fcmp_ordered", sign))
    define(rows.where, (Row, *pair), Row, _each("select"))
define(operator.getitem, (Table, Integer), Row, Emitter.read)
define(operator.setitem, (Table, Integer, Row), types.none, Emitter.write)

define(rows.dot, (Row, Table), Row, Emitter.dot)
define(rows.max_plus, (Row, Table), Row, Emitter.max_plus)
define(rows.first_to_reach, (Row, Table, Row), Row, Emitter.first_to_reach)
define(rows.add_outer, (Table, Row, Row), types.none, Emitter.add_outer)
define(rows.at_least, (Row, Float), Row, Emitter.at_least)
define(rows.power_of_two, (Row,), Row, Emitter.power_of_two)
define(rows.tied_with, (Row,), Row, Emitter.tied_with)
define(rows.first_tied, (Row,), types.int64, Emitter.first_tied)
for name in ("total", "largest", "smallest"):
    define(getattr(rows, name), (Row,), types.float64, getattr(Emitter, name))

# The operators of `Logs`, with which the textbook's recursions compile as they stand.
define(len, (LogTable,), types.intp, lambda e, table: table.length)
define(operator.getitem, (LogTable, Integer), LogRow, lambda e, table, t: e.read(table.rows, t))
define(operator.setitem, (LogTable, Integer, LogRow), types.none, Emitter.write_rescaled)
define(operator.mul, (LogRow, LogRow), LogRow, _each("fadd"))
define(operator.matmul, (LogRow, LogTable), LogRow, lambda e, row, table: e.log_dot(row, table.rows))
define(operator.matmul, (LogTable, LogRow), LogRow, lambda e, table, row: e.log_dot(row, table.second))
define(rows.max_plus, (LogRow, LogTable), LogRow, lambda e, row, table: e.max_plus(row, table.rows))
