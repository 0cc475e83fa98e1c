"""Tells numba which instructions each operator, and each function of `rows.py`, stands for."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from hmmviz._compiled import rows, series
from hmmviz._compiled.machine import Emitter
from hmmviz._compiled.registers import ArrowTable, Layout, LogRow, LogTable, Row, Table

Float, Integer = types.Float, types.Integer


def define(function: Any, kinds: tuple[type, ...], result: Any, emit: Callable[..., Any]) -> None:
    """`function` of these kinds compiles to `emit(emitter, *values)`. `result` is a type, or makes one."""

    def layout(given: Any) -> Any:
        return next((kind.layout for kind in given if hasattr(kind, "layout")), Layout(1, 1))

    def typer(*given: Any) -> Any:
        if tuple(type(types.unliteral(kind)) for kind in given) != kinds:
            return None
        return result if isinstance(result, types.Type) else result(layout(given))

    typers: list[Any] = [
        lambda a: typer(a),
        lambda a, b: typer(a, b),
        lambda a, b, c: typer(a, b, c),
        lambda a, b, c, d: typer(a, b, c, d),
    ]
    type_callable(function)(lambda context: typers[len(kinds) - 1])

    @lower_builtin(function, *kinds)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def unpacked(kind: Any, value: Any) -> Any:
            if isinstance(kind, Integer):
                return context.cast(builder, value, kind, types.int64)
            return (
                context.make_helper(builder, kind, value)
                if isinstance(kind, LogTable | ArrowTable)
                else value
            )

        emitter, first = Emitter(builder, *layout(signature.args)), signature.args[0]
        if isinstance(first, Table):
            emitter.entry, emitter.is_written = context.get_value_type(first.dtype), first.is_written
        made = emit(emitter, *map(unpacked, signature.args, values))
        return context.get_dummy_value() if made is None else made


def _each(instruction: str) -> Callable[..., Any]:
    return lambda e, *values: e.each(getattr(e.builder, instruction), *values)


def _greater(e: Emitter, *values: Any) -> Any:
    return e.each(lambda x, y: e.builder.uitofp(e.builder.fcmp_ordered(">", x, y), x.type), *values)


def _where(e: Emitter, *values: Any) -> Any:
    b = e.builder
    return e.each(
        lambda truth, *sides: b.select(b.fcmp_ordered(">", truth, truth.type(None)), *sides), *values
    )


def _either(e: Emitter, truth: Any, *sides: Any) -> Any:
    return e.each(partial(e.builder.select, truth), *sides)


for pair in ((Row, Row), (Row, Float), (Float, Row)):
    for name, instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        define(getattr(operator, name), pair, Row, _each(instruction))
    define(operator.gt, pair, Row, _greater)
    define(rows.where, (Row, *pair), Row, _where)
define(rows.where, (types.Boolean, Row, Float), Row, _either)
define(rows.spread, (Float,), types.float64, lambda e, number: number)
define(operator.getitem, (Table, Integer), Row, Emitter.read)
define(operator.setitem, (Table, Integer, Row), types.none, Emitter.write)

for kind, add in ((Table, Emitter.add_outer), (ArrowTable, Emitter.add_along)):
    define(rows.dot, (Row, kind), Row, Emitter.dot)
    define(rows.two_dots, (Row, Row, kind), lambda layout: types.UniTuple(Row(layout), 2), Emitter.two_dots)
    define(rows.max_plus, (Row, kind), Row, Emitter.max_plus)
    define(rows.wide_dot, (Row, Row, kind, Row), Row, Emitter.wide_dot)
    define(rows.first_to_reach, (Row, kind, Row), Row, Emitter.first_to_reach)
    define(rows.add_outer, (kind, Row, Row), types.none, add)
define(rows.add_outers, (Table, Table, Table, Integer), types.none, Emitter.add_outers)
define(rows.add_outers, (ArrowTable, Table, Table, Integer), types.none, lambda *unused: None)
define(series.at_least, (Row, Float), Row, Emitter.at_least)
define(series.at_least, (Float, Float), types.float64, Emitter.larger)
for each in (series.exp, series.log, series.twos, series.leftover, series.two_to, series.exponent):
    define(each, (Row,), Row, partial(Emitter.through, function=each))
for in_place, function in ((rows.exp_rows, series.exp), (rows.log_rows, series.log)):
    define(in_place, (Table, Integer), types.none, partial(Emitter.rows_through, function=function))
define(rows.over_steps, (Row,), Row, lambda e, row: row)
define(rows.tied_with, (Row,), Row, Emitter.tied_with)
define(rows.begins_with_nan, (Row,), types.boolean, Emitter.begins_with_nan)
define(rows.entry, (Table, Integer, Integer), types.int64, Emitter.one_entry)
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
